#include "tools/harness/sizes.h"

#include <gtest/gtest.h>

#include <stdexcept>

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

TEST(Sizes, RoundToAboutThreeDigits) {
  EXPECT_EQ(format_rounded_size(0), "0 B");
  EXPECT_EQ(format_rounded_size(1023), "1023 B");
  EXPECT_EQ(format_rounded_size(1032), "1.01 KiB");
  EXPECT_EQ(format_rounded_size(1023900), "999.9 KiB");
  EXPECT_EQ(format_rounded_size(1099511627776), "1 TiB");
  EXPECT_EQ(abbreviate_size(64), "64");
  EXPECT_EQ(abbreviate_size(1572864), "1.5M");
}

}  // namespace
}  // namespace icc::bench
