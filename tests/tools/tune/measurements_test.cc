#include "tools/tune/measurements.h"

#include <gtest/gtest.h>

#include "icc/runtime/settings/settings.h"

namespace icc::tune {
namespace {

// From 1 KiB, doubling. The baseline takes 1 second.
std::vector<Comparison> comparisons(std::initializer_list<double> alternative) {
  std::vector<Comparison> all;
  for (const double seconds : alternative) all.push_back({1024 << all.size(), 1, seconds});
  return all;
}

TEST(CrossOver, IsWhereTheAlternativeStartsToWin) {
  EXPECT_EQ(cross_over(comparisons({2, 1.2, 0.8, 0.5})), 4096);
  EXPECT_EQ(cross_over(comparisons({0.5, 0.5})), 1024);
  EXPECT_EQ(cross_over(comparisons({2, 1.5})), std::nullopt);
}

TEST(CrossOver, IgnoresNoise) {
  EXPECT_EQ(cross_over(comparisons({1.01, 0.98, 0.99})), std::nullopt);
  EXPECT_EQ(cross_over(comparisons({0.9, 2, 0.5, 1.1, 0.5})), 4096);
}

TEST(TuningText, GivesTheLibraryWhatWasMeasured) {
  const Measurements measurements{.remarks = {"a = b"},
                                  .within_node = Link{3e-7, 8e9},
                                  .between_nodes = Link{3e-6, 1e8},
                                  .reduce_rate = 2e10,
                                  .slots_against_single_copies = comparisons({2, 0.5}),
                                  .short_against_long = comparisons({2, 2, 2, 0.5})};
  const core::Settings read = core::parse_tuning(tuning_text(measurements), "text");
  EXPECT_DOUBLE_EQ(read.machine.node_latency, 1.5e-7);
  EXPECT_DOUBLE_EQ(read.machine.node_bandwidth, 8e9);
  EXPECT_DOUBLE_EQ(2 * read.machine.latency + 2 * read.machine.hop_delay, 3e-6);
  EXPECT_DOUBLE_EQ(read.machine.bandwidth, 1e8);
  EXPECT_DOUBLE_EQ(read.machine.reduce_rate, 2e10);
  EXPECT_EQ(read.single_copy_bytes, 2048);
  EXPECT_EQ(read.threshold, 4096);
}

TEST(TuningText, KeepsDefaultsAndBaselines) {
  Measurements measurements;
  measurements.reduce_rate = 2e10;
  measurements.slots_against_single_copies = measurements.short_against_long =
      comparisons({2, 2, 2, 2});
  const core::Settings read = core::parse_tuning(tuning_text(measurements), "text");
  EXPECT_EQ(read.machine.latency, core::Machine{}.latency);
  EXPECT_EQ(read.machine.node_bandwidth, core::Machine{}.node_bandwidth);
  EXPECT_EQ(read.single_copy_bytes, core::kNoSingleCopy);
  EXPECT_EQ(read.threshold, 8192);

  measurements.short_against_long = comparisons({1, 1.02, 0.99, 1.01});
  EXPECT_EQ(core::parse_tuning(tuning_text(measurements), "text").threshold,
            core::kDefaultThreshold);
}

}  // namespace
}  // namespace icc::tune
