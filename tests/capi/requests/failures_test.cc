// Operators that block or are freed, and calls that fail halfway, in the C interface.
#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

#include "tests/capi/requests/fixture.h"

namespace icc::test {
namespace {

using namespace std::chrono_literals;

std::mutex interpreter;

void add_under_lock(void* in, void* inout, long* count, iCC_g_Datatype* /*type*/) {
  const std::scoped_lock lock(interpreter);
  for (long index = 0; index < *count; ++index)
    static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
}

TEST_F(Requests, OtherCallsGoOnWhileAnOperatorIsBlocked) {
  iCC_g_Op op = iCC_g_OP_NULL;
  ASSERT_OK(iCC_g_Op_create(add_under_lock, iCC_g_INT, TRUE, &op));
  iCC_g_Comm other = duplicate();
  std::atomic<bool> is_held = false;
  std::thread holder([&] {
    const std::scoped_lock lock(interpreter);
    is_held = true;
    std::this_thread::sleep_for(300ms);
    int count = 1;
    iCC_g_Request request = start_sum(count, other);
    EXPECT_OK(iCC_g_Wait(&request));
    EXPECT_EQ(count, world_size());
  });
  while (!is_held) std::this_thread::yield();
  // In one round, so that no operator is left for the holder of the lock to run.
  iCC_g_Comm pair = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_split(iCC_g_COMM_WORLD, world_rank() / 2, 0, &pair));
  int value = 1;
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  EXPECT_OK(iCC_g_Iallreduce(in_place, &value, 1, iCC_g_INT, op, pair, &request));
  EXPECT_OK(iCC_g_Wait(&request));
  holder.join();
  EXPECT_EQ(value, pair->group->nlist);
  EXPECT_OK(iCC_g_Op_free(&op));
  EXPECT_OK(iCC_g_Comm_free(&pair));
  EXPECT_OK(iCC_g_Comm_free(&other));
}

TEST_F(Requests, AnotherThreadMayFreeTheHandlesOfAWaitingCall) {
  if (world_size() == 1) GTEST_SKIP();
  iCC_g_Op op = iCC_g_OP_NULL;
  ASSERT_OK(iCC_g_Op_create(add_under_lock, iCC_g_INT, TRUE, &op));
  iCC_g_Comm comm = duplicate();
  int value = 1;
  const auto reduce = [&value, op, comm] {
    EXPECT_OK(iCC_g_Allreduce(iCC_g_IN_PLACE, &value, 1, iCC_g_INT, op, comm));
  };
  const auto free_handles = [&] {
    EXPECT_OK(iCC_g_Op_free(&op));
    EXPECT_OK(iCC_g_Comm_free(&comm));
  };
  if (world_rank() == 0) {
    const std::jthread thread(reduce);
    std::this_thread::sleep_for(300ms);
    free_handles();
    host_sum(0);
  } else {
    host_sum(0);
    reduce();
    free_handles();
  }
  EXPECT_EQ(value, world_size());
}

// Rank 1 fails in the second call, which takes the first down with it.
TEST_F(Requests, FailedCallsLeaveTheirBuffersAloneOnceComplete) {
  if (world_size() == 1) GTEST_SKIP();
  for (const bool second_blocks : {false, true}) {
    iCC_g_Comm comm = duplicate();
    std::vector<int> big(1 << 20, world_rank() == 1 ? 1 : 0);
    std::array<int, 2> small{};
    const long count = world_rank() == 1 ? 2 : 1;
    std::array<iCC_g_Request, 2> requests{};
    EXPECT_OK(iCC_g_Ibcast(big.data(), std::ssize(big), iCC_g_INT, 1, comm, &requests[0]));
    long second = second_blocks
                      ? iCC_g_Bcast(small.data(), count, iCC_g_INT, 0, comm)
                      : iCC_g_Ibcast(small.data(), count, iCC_g_INT, 0, comm, &requests[1]);
    const long first = iCC_g_Wait(&requests[0]);
    EXPECT_TRUE(first != iCC_g_OK || std::ranges::count(big, 1) == std::ssize(big));
    std::ranges::fill(big, 9);
    if (second == iCC_g_OK) second = iCC_g_Wait(&requests[1]);
    EXPECT_TRUE(world_rank() != 1 || second != iCC_g_OK);
    host_sum(0);
    EXPECT_EQ(std::ranges::count(big, 9), std::ssize(big));
    EXPECT_OK(iCC_g_Comm_free(&comm));
  }
}

TEST_F(Requests, TagsComeBackFromCommunicatorsThatRefusedACall) {
  restart_with("ICC_TAG_LIMIT", "32767");
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    iCC_g_Comm comm = duplicate();
    EXPECT_EQ(iCC_g_Bcast(&round, -1, iCC_g_INT, 0, comm), iCC_g_ERROR_COUNT);
    EXPECT_OK(iCC_g_Comm_free(&comm));
  }
}

}  // namespace
}  // namespace icc::test
