// Calls that could run out of tags, memory, communicators or the range of an int.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "tests/backend/known_faults/fixture.h"

namespace icc::test::known_faults {
namespace {

using namespace std::chrono_literals;

// BUILD sets ICC_TAG_LIMIT to less than the number of calls.
TEST_F(TwoRanks, TagsWrapBesideAnUnfinishedIbcast) {
  Ints values = rank == 0 ? count_up(1 << 18) : Ints(1 << 18);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values.data(), 1 << 18, MPI_INT, 0, world, &request);
  for (int i = 0; i < 70000; ++i) ASSERT_EQ(sum(i), 2 * i);
  host_wait(request);
  EXPECT_TRUE(values == count_up(1 << 18));
}

long resident_kibibytes() {
  long all_pages = 0;
  long resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE) / 1024;
}

TEST_F(TwoRanks, NoRankRunsFarAheadOfALateOne) {
  const long before = resident_kibibytes();
  if (rank == 0) std::this_thread::sleep_for(300ms);
  for (int i = 0; i < 200000; ++i) {
    const int mine = i + rank;
    int total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_INT, MPI_SUM, 0, world);
    ASSERT_TRUE(rank != 0 || total == 2 * i + 1);
  }
  if (rank == 1) std::this_thread::sleep_for(300ms);
  for (int i = 0; i < 200000; ++i) {
    int value = rank == 0 ? i : -1;
    MPI_Bcast(&value, 1, MPI_INT, 0, world);
    ASSERT_EQ(value, i);
  }
  EXPECT_LT(resident_kibibytes() - before, 8 << 10);
}

TEST_F(TwoRanks, AsManyCommunicatorsFitAsWithoutTheLibrary) {
  std::vector<MPI_Comm> held(2000);
  std::ranges::generate(held, duplicate_world);
  for (MPI_Comm comm : held) ASSERT_EQ(sum(rank + 1, comm), 3);
  for (MPI_Comm& comm : held) MPI_Comm_free(&comm);
  for (int cycle = 0; cycle < 10000; ++cycle) {
    MPI_Comm comm = duplicate_world();
    ASSERT_EQ(sum(rank + 1, comm), 3);
    MPI_Comm_free(&comm);
  }
}

TEST_F(Large, BcastOfMoreBytesThanAnIntCounts) {
  constexpr int kCount = (1 << 29) + 1;
  Ints values = rank == 0 ? count_up(kCount) : Ints(kCount);
  MPI_Bcast(values.data(), kCount, MPI_INT, 0, world);
  int right = 0;
  while (right < kCount && values[right] == right) ++right;
  EXPECT_EQ(right, kCount);
}

TEST_F(Large, AllreduceOf128Mebibytes) {
  const auto sums = allreduce(std::vector(1 << 24, rank + 1.0), MPI_DOUBLE, MPI_SUM);
  EXPECT_EQ(std::ranges::count(sums, triangle), 1 << 24);
}

}  // namespace
}  // namespace icc::test::known_faults
