// Summaries and CSV quoting.
#include <gmock/gmock.h>

#include "tools/harness/report/formats.h"

namespace icc::bench {
namespace {

Report two_cells() {
  return {{"Some MPI", "A \"fast\", new CPU", 2, false, "", ""},
          {{"bcast", 64, "tree", 8, 1, 10, 7}, {"reduce", 128, "bucket", 1, 2, 5, 3}}};
}

TEST(Report, Summarises) {
  const Report report = two_cells();
  EXPECT_DOUBLE_EQ(report.geometric_mean_speedup(), 2);
  EXPECT_EQ(report.worst().collective, "reduce");
}

TEST(Report, SpreadIsHalfTheInterquartileRangeOverTheMedian) {
  EXPECT_DOUBLE_EQ(spread({1000, 8, 10, 1, 14}), 0.3);
  EXPECT_DOUBLE_EQ(spread({1, 3}), 0.25);
  EXPECT_EQ(spread({5}), 0);
}

TEST(Report, NoiseThatBothSidesShareLeavesTheSpeedupSteady) {
  Report report = two_cells();
  report.results[0].samples = {{8, 16, 24}, {1, 2, 3}, {}};
  report.results[0].rounds = 3;
  report.results[1].samples = {{1, 4, 9}, {2, 2, 2}, {}};
  EXPECT_EQ(report.results[0].speedup_spread(), 0);
  EXPECT_DOUBLE_EQ(report.results[1].speedup_spread(), 0.5);
  EXPECT_NEAR(report.geometric_mean_spread(), 0.25, 1e-12);  // Of 2, 4 and 6.
}

TEST(Csv, QuotesCommasAndQuotes) {
  EXPECT_THAT(
      to_csv(two_cells()),
      testing::HasSubstr(
          "\n1,Some MPI,\"A \"\"fast\"\", new CPU\",2,false,,,bcast,64,tree,8.0,1.0,8.0,10,7"));
}

}  // namespace
}  // namespace icc::bench
