// The batches' times are made up, so nothing here depends on a clock.
#include "tools/harness/timing.h"

#include <gtest/gtest.h>

#include <vector>

namespace icc::bench {
namespace {

TEST(Timing, ABatchMakesEveryCall) {
  int made = 0;
  time_batch(7, [&] { ++made; });
  EXPECT_EQ(made, 7);
}

// A call takes a second, but the third batch is interrupted.
std::vector<int> batches_until_five_seconds(int in_a_row) {
  std::vector<int> batches;
  const int calls = calls_to_fill(5, in_a_row, [&](int length) {
    batches.push_back(length);
    return batches.size() == 3 ? 100.0 : length;
  });
  EXPECT_EQ(calls, batches.back());
  return batches;
}

TEST(Timing, BatchesDoubleUntilEnoughInARowAreLong) {
  EXPECT_EQ(batches_until_five_seconds(1), (std::vector{1, 1, 2}));
  EXPECT_EQ(batches_until_five_seconds(2), (std::vector{1, 1, 2, 2, 4, 8, 8}));
}

TEST(Timing, BatchesThatTakeNoTimeStopGrowing) {
  EXPECT_EQ(calls_to_fill(1, 1, [](int /*length*/) { return 0.0; }), 1 << 20);
}

TEST(Timing, Median) {
  EXPECT_EQ(median({9, 1, 4}), 4);
  EXPECT_EQ(median({9, 1, 4, 2}), 4);
}

}  // namespace
}  // namespace icc::bench
