// Collectives beside the host's own traffic, other threads, or too few cores.
#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <vector>

#include "tests/backend/known_faults/fixture.h"

namespace icc::test::known_faults {
namespace {

using namespace std::chrono_literals;

TEST_F(AnyRanks, ManyShortCallsOnFewCores) {
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(sum(rank + 1), triangle);
}

TEST_F(AnyRanks, TheHostsBarrierAdvancesInsideACollective) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank != 0) std::this_thread::sleep_for(10ms);
  PMPI_Ibarrier(world, &request);
  if (rank != 0) host_wait(request);
  EXPECT_EQ(sum(rank + 1), triangle);
  host_wait(request);
}

TEST_F(TwoRanks, ASynchronousSendCompletesInsideACollective) {
  int value = rank == 0 ? 0 : 7;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  } else {
    MPI_Ssend(&value, 1, MPI_INT, 0, 0, world);
  }
  EXPECT_EQ(sum(rank + 1), 3);
  host_wait(request);
  EXPECT_EQ(value, 7);
}

#if MPI_VERSION >= 4
// Not a gather: MPICH 4.0.2's sends what the buffer held at MPI_Gather_init.
TEST_F(AnyRanks, TheHostsPersistentBcastRunsBeside) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Bcast_init(&value, 1, MPI_INT, 0, world, MPI_INFO_NULL, &request);
  for (const int tens : {10, 20}) {
    value = tens + rank;
    MPI_Start(&request);
    EXPECT_EQ(sum(rank + 1), triangle);
    host_wait(request);
    EXPECT_EQ(value, tens);
  }
  MPI_Request_free(&request);
}

TEST_F(AnyRanks, TheHostsPersistentBcastFollowsOneOnASingleRank) {
  int value = rank + 1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Bcast_init(&value, 1, MPI_INT, 0, MPI_COMM_SELF, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  PMPI_Bcast_init(&value, 1, MPI_INT, 0, world, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  host_wait(request);
  EXPECT_EQ(value, 1);
  MPI_Request_free(&request);
}
#endif

TEST_F(TwoRanks, ALongIbcastDoesNotBlockAnotherCommunicator) {
  MPI_Comm other = duplicate_world();
  Ints values(4 << 20, rank == 0 ? 9 : 0);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) {
    EXPECT_EQ(sum(2, other), 3);
  }
  MPI_Ibcast(values.data(), 4 << 20, MPI_INT, 0, world, &request);
  if (rank == 0) {
    EXPECT_EQ(sum(1, other), 3);
  }
  host_wait(request);
  EXPECT_EQ(std::ranges::count(values, 9), 4 << 20);
  MPI_Comm_free(&other);
}

TEST_F(TwoRanks, ThreadsStartInOppositeOrders) {
  std::array<MPI_Comm, 4> comms{};
  std::ranges::generate(comms, duplicate_world);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&comms, this, t = rank == 0 ? i : 3 - i] {
      for (int call = 0; call < 1000; ++call) ASSERT_EQ(sum(t + rank, comms[t]), 2 * t + 1);
    });
    std::this_thread::sleep_for(2ms);
  }
  for (std::thread& thread : threads) thread.join();
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace icc::test::known_faults
