// Sizes, summaries and CSV quoting.
#include <gmock/gmock.h>

#include <stdexcept>

#include "tools/harness/report/formats.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

TEST(Sizes, SuffixesArePowersOf1024) {
  EXPECT_EQ(parse_size("64"), 64);
  EXPECT_EQ(parse_size("64B"), 64);
  EXPECT_EQ(parse_size("4k"), 4096);
  EXPECT_EQ(parse_size("4KiB"), 4096);
  EXPECT_EQ(parse_size("1mib"), 1048576);
  EXPECT_EQ(parse_size("5G"), 5368709120);
}

TEST(Sizes, RejectsWhatIsNoSize) {
  for (const char* text :
       {"", "k", "-8", "1.5k", "4kB", "4 k", "8589934592G", "99999999999999999999"}) {
    EXPECT_THROW(parse_size(text), std::invalid_argument) << text;
  }
}

TEST(Sizes, PrintWithoutRounding) {
  EXPECT_EQ(format_size(0), "0 B");
  EXPECT_EQ(format_size(1032), "1032 B");
  EXPECT_EQ(format_size(1572864), "1536 KiB");
  EXPECT_EQ(format_size(67108864), "64 MiB");
}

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
