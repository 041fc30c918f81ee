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

TEST(Csv, QuotesCommasAndQuotes) {
  EXPECT_THAT(
      to_csv(two_cells()),
      testing::HasSubstr(
          "\n1,Some MPI,\"A \"\"fast\"\", new CPU\",2,false,,,bcast,64,tree,8.0,1.0,8.0,10,7"));
}

}  // namespace
}  // namespace icc::bench
