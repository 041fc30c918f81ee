// A pending call must move while its rank is blocked in the host. A failure here is a hang.
#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "tests/backend/requests/fixture.h"

namespace icc::test {
namespace {

// Rank 0 blocks with the call pending, and the others release it only once they have finished that.
void block_in(MPI_Comm comm, const std::function<void()>& block) {
  Sum sum(kLong);
  sum.start(comm);
  if (world_rank() > 0) sum.finish();
  block();
  sum.finish();
}

void send_to_rank_0() {
  if (world_rank() == 1) MPI_Send(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_WORLD);
  if (world_rank() == 0) MPI_Recv(nullptr, 0, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

TEST_F(Requests, ACallAdvancesInsideRecv) { block_in(comm, send_to_rank_0); }

TEST_F(Requests, ACallAdvancesAfterALongTimeWithoutAny) {
  block_in(comm, send_to_rank_0);
  sleep_ms(200);
  block_in(comm, send_to_rank_0);
}

TEST_F(Requests, ACallAdvancesInsideCommSplit) {
  block_in(comm, [] {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    MPI_Comm_free(&half);
  });
}

TEST_F(Requests, ACallAdvancesInsideWinFence) {
  MPI_Win window = MPI_WIN_NULL;
  int* exposed = nullptr;
  constexpr int kBytes = 64;  // MPICH 4.0 misplaces windows of a few bytes.
  MPI_Win_allocate(kBytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  MPI_Win_fence(0, window);
  block_in(comm, [&] {
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
  });
  EXPECT_EQ(*exposed, (rank + last) % size);
  MPI_Win_free(&window);
}

TEST_F(Requests, ACallAdvancesInsideTheHostsBarrier) {
  block_in(comm, [] { PMPI_Barrier(MPI_COMM_WORLD); });
}

TEST_F(Requests, ACallAdvancesInsideBlockingCallsOfOurs) {
  block_in(comm, [] { MPI_Barrier(MPI_COMM_WORLD); });
  block_in(comm, [&] { expect_sum(comm); });
}

TEST_F(Requests, ACallAdvancesInsideAWaitForAnotherRequest) {
  for (const auto wait : {MPI_Wait, PMPI_Wait}) {
    block_in(comm, [&] {
      MPI_Request request = MPI_REQUEST_NULL;
      PMPI_Ibarrier(MPI_COMM_WORLD, &request);
      wait(&request, MPI_STATUS_IGNORE);
    });
  }
}

// As under a profiler that comes first for them.
TEST_F(Requests, EachOfTheHostsOwnFunctionsCompletesACall) {
  int done = 0;
  int index = 0;
  MPI_Status status;
  const std::vector<std::function<void(MPI_Request*)>> completions = {
      [&](MPI_Request* request) { PMPI_Wait(request, &status); },
      [&](MPI_Request* request) { PMPI_Waitall(1, request, &status); },
      [&](MPI_Request* request) { PMPI_Waitany(1, request, &index, &status); },
      [&](MPI_Request* request) { PMPI_Waitsome(1, request, &done, &index, &status); },
      [&](MPI_Request* request) { PMPI_Test(request, &done, &status); },
      [&](MPI_Request* request) { PMPI_Testall(1, request, &done, &status); },
      [&](MPI_Request* request) { PMPI_Testany(1, request, &index, &done, &status); },
      [&](MPI_Request* request) { PMPI_Testsome(1, request, &done, &index, &status); }};
  for (const auto& complete : completions) {
    for (const int length : {3, kLong}) {
      Sum sum(length);
      for (sum.start(comm); sum.request != MPI_REQUEST_NULL; std::this_thread::yield())
        complete(&sum.request);
      sum.check();
    }
  }
}

// So many that some share a bin of the table, where one that is kept for reuse must hide no other.
TEST_F(Requests, CallsThatEndInAWaitLeaveTheOthersKnown) {
  constexpr int kCalls = 200;
  for (int pass = 0; pass < 3; ++pass) {
    std::vector<Sum> sums(kCalls, Sum(3));
    if (rank > 0) let_rank_0_lead();
    for (Sum& sum : sums) sum.start(comm);
    if (rank == 0) let_rank_0_lead();
    for (Sum& sum : sums) {
      ASSERT_EQ(is_iccs(sum.request), takes_requests());
      sum.finish();
    }
  }
}

TEST_F(Requests, ACallAdvancesInsideProbes) {
  block_in(comm, [&] {
    for (int found = 0; rank == 0 && found == 0;)
      MPI_Iprobe(1, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    send_to_rank_0();
  });
}

// The sparse exchange of Hoefler, Siebert and Lumsdaine.
TEST_F(Requests, ABarrierAdvancesBesideAProbingLoop) {
  for (int round = 0; round < 20; ++round) {
    std::vector<MPI_Request> sends(rank + round % 2);
    for (MPI_Request& send : sends) MPI_Issend(&rank, 1, MPI_INT, 0, round, comm, &send);
    MPI_Request barrier = MPI_REQUEST_NULL;
    int received = 0;
    for (int is_over = 0; is_over == 0; std::this_thread::yield()) {
      int flag = 0;
      int value = 0;
      MPI_Iprobe(MPI_ANY_SOURCE, round, comm, &flag, MPI_STATUS_IGNORE);
      if (flag != 0) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, round, comm, MPI_STATUS_IGNORE);
      received += flag;
      if (barrier != MPI_REQUEST_NULL) {
        MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE);
        continue;
      }
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &flag, MPI_STATUSES_IGNORE);
      if (flag != 0) MPI_Ibarrier(comm, &barrier);
    }
    EXPECT_EQ(received, rank == 0 ? size * last / 2 + round % 2 * size : 0);
  }
}

TEST_F(Requests, AFirstCallAdvancesWithoutWaitingToStart) {
  MPI_Comm unseen = duplicate_world();
  for (MPI_Comm fresh : {comm, unseen}) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Ibarrier(fresh, &request);
    let_rank_0_lead();
    if (rank > 0) MPI_Ibarrier(fresh, &request);
    EXPECT_EQ(is_iccs(request), fresh == comm && takes_requests());
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(unseen);
  block_in(unseen, send_to_rank_0);
  MPI_Comm_free(&unseen);
}

// They take several epochs, and fill the rings.
TEST_F(Requests, ManyCallsStartBeforeAnyOtherRankHasBegun) {
  std::deque<Sum> sums;
  if (rank > 0) let_rank_0_lead();
  for (int call = 0; call < 600; ++call) sums.emplace_back(1 + call % 7 * 300, call).start(comm);
  if (rank == 0) let_rank_0_lead();
  if (rank > 0) sums.back().finish();
  send_to_rank_0();
  for (; !sums.empty(); sums.pop_back()) sums.back().finish();
}

// There are more of them than FIFOs, and the one that is wanted first was started last.
TEST_F(Requests, LongCallsOnManyCommunicatorsEndInAnyOrder) {
  std::vector<MPI_Comm> comms(14);
  for (MPI_Comm& each : comms) MPI_Comm_dup(comm, &each);
  std::deque<Sum> sums;
  for (int call = 0; call < std::ssize(comms); ++call) sums.emplace_back(kLong + call, call);
  for (std::size_t call = 0; rank == 0 && call < comms.size(); ++call)
    sums[call].start(comms[call]);
  let_rank_0_lead();
  for (std::size_t call = comms.size(); rank > 0 && call-- > 0;) {
    sums[call].start(comms[call]);
    sums[call].finish();
  }
  send_to_rank_0();
  for (Sum& sum : sums) sum.finish();
  for (MPI_Comm& each : comms) MPI_Comm_free(&each);
}

TEST_F(Requests, ThreadsHaveCallsOfTheirOwn) {
  if (std::getenv("ONE_THREAD") != nullptr) GTEST_SKIP();
  const auto work = [](MPI_Comm own, decltype(&MPI_Wait) wait) {
    for (int call = 0; call < 300; ++call) {
      Sum sum(call % 50 == 0 ? kLong : 3, call);
      wait(&sum.start(own), MPI_STATUS_IGNORE);
      sum.check();
    }
  };
  const std::jthread other(work, comm, MPI_Wait);
  work(MPI_COMM_WORLD, PMPI_Wait);
}

}  // namespace
}  // namespace icc::test
