// Checks exact sums against an integer that is kept, and rounded, one bit at a time.
#include "icc/ops/exact_sum.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

namespace icc::core {
namespace {

using Doubles = std::vector<double>;

class BigInteger {
 public:
  void add(double value, std::int64_t times = 1) {
    int exponent = 0;
    const auto significand =
        static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
    for (int bit = 0; bit < 53; ++bit) {
      counts_[kUnit + exponent - 53 + bit] +=
          (significand >> bit & 1) * (value < 0 ? -times : times);
    }
  }

  template <typename Float>
  Float rounded(int sign = 1) const {
    using Limits = std::numeric_limits<Float>;
    std::vector<bool> bits;
    std::int64_t carry = 0;
    for (const std::int64_t count : counts_) {
      carry += sign * count;
      bits.push_back((carry & 1) != 0);
      carry >>= 1;
    }
    if (carry < 0) return -rounded<Float>(-sign);
    int next = static_cast<int>(bits.size()) - 1;
    std::int64_t kept = 0;
    while (kept >> (Limits::digits - 1) == 0 && next >= kUnit + std::ilogb(Limits::denorm_min())) {
      kept = 2 * kept + (bits[next--] ? 1 : 0);
    }
    const bool more = std::count(bits.begin(), bits.begin() + next, true) > 0;
    if (bits[next] && (more || kept % 2 != 0)) ++kept;
    return std::ldexp(static_cast<Float>(kept), next + 1 - kUnit);
  }

 private:
  static constexpr int kUnit = 1200;  // The index of 2^0.
  std::vector<std::int64_t> counts_ = std::vector<std::int64_t>(2 * std::size_t{kUnit});
};

void expect_sum(const ExactSum& sum, double as_double, float as_float) {
  EXPECT_EQ(std::bit_cast<std::uint64_t>(sum.to_double()), std::bit_cast<std::uint64_t>(as_double))
      << sum.to_double() << " for " << as_double;
  EXPECT_EQ(std::bit_cast<std::uint32_t>(sum.to_float()), std::bit_cast<std::uint32_t>(as_float))
      << sum.to_float() << " for " << as_float;
}

template <typename Float>
ExactSum sum_in_parts(std::span<const Float> values, std::size_t parts) {
  ExactSum total;
  for (std::size_t index = 0; index < parts; ++index) {
    const std::size_t begin = values.size() * index / parts;
    ExactSum part;
    part.add(values.subspan(begin, values.size() * (index + 1) / parts - begin));
    if (parts == 1) return part;
    const auto words = total.words();
    std::ranges::transform(words, part.words(), words.begin(), std::plus());
  }
  return total;
}

// Padding with -0.0 changes no sum but the empty one, and takes the path for long inputs.
template <typename Float>
void expect_in_any_split(std::vector<Float> values, double as_double, float as_float) {
  for (const std::size_t parts : {1, 2, 3, 7}) {
    SCOPED_TRACE(testing::Message() << values.size() << " values in " << parts << " parts");
    expect_sum(sum_in_parts<Float>(values, parts), as_double, as_float);
  }
  values.resize(values.size() + 5000, -0.0);
  expect_sum(sum_in_parts<Float>(values, 1), as_double, as_float);
}

template <typename Float>
void check(const std::vector<Float>& values) {
  BigInteger exact;
  for (const Float value : values) exact.add(value);
  expect_in_any_split(values, exact.rounded<double>(), exact.rounded<float>());
}

TEST(ExactSum, KnownAnswers) {
  expect_sum(ExactSum(), 0.0, 0.0F);
  expect_in_any_split<double>({1e16, 1, -1e16}, 1, 1);
  expect_in_any_split<double>({DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX, INFINITY);
  expect_in_any_split<double>({-DBL_MAX, -0x1p970}, -INFINITY, -INFINITY);
  expect_in_any_split<double>({DBL_MAX, 0x1p970, -DBL_TRUE_MIN}, DBL_MAX, INFINITY);
  expect_in_any_split<double>({DBL_TRUE_MIN, -DBL_MIN}, DBL_TRUE_MIN - DBL_MIN, -0.0F);
  expect_in_any_split<double>({1, 0x1p-24, 0x1p-100}, 1 + 0x1p-24, 1 + 0x1p-23F);
  expect_in_any_split<float>({FLT_MAX, FLT_MAX}, 2.0 * FLT_MAX, INFINITY);
}

template <typename Float>
void check_special_values() {
  const Float signaling = std::numeric_limits<Float>::signaling_NaN();
  expect_in_any_split<Float>({-0.0, -0.0}, -0.0, -0.0F);
  expect_in_any_split<Float>({-0.0, 0.0}, 0.0, 0.0F);
  expect_in_any_split<Float>({-1, 1, -0.0}, 0.0, 0.0F);
  expect_in_any_split<Float>({INFINITY, -5, INFINITY}, INFINITY, INFINITY);
  expect_in_any_split<Float>({5, -INFINITY}, -INFINITY, -INFINITY);
  expect_in_any_split<Float>({INFINITY, 1, -INFINITY}, NAN, NAN);
  expect_in_any_split<Float>({1, -NAN}, NAN, NAN);
  expect_in_any_split<Float>({INFINITY, signaling}, NAN, NAN);
  // So many significands of 2^52 wrap a 64-bit total round to zero.
  expect_in_any_split(std::vector<Float>(1 << 14, INFINITY), INFINITY, INFINITY);
}

TEST(ExactSum, ZerosInfinitiesAndNans) {
  check_special_values<double>();
  check_special_values<float>();
}

TEST(ExactSum, TiesAtEveryAlignment) {
  for (int exponent = -1021; exponent < 1024; exponent += 29) {
    for (const int digits : {24, 53}) {
      const double top = std::ldexp(exponent % 2 == 0 ? 1 : -1, exponent);
      const double half = std::ldexp(top, -digits);
      for (const double nudge : {0.0, DBL_TRUE_MIN, -DBL_TRUE_MIN}) {
        check<double>({top, half, nudge});
        check<double>({top, 3 * half, nudge});
      }
    }
  }
}

template <typename Float>
void check_random_values() {
  using Limits = std::numeric_limits<Float>;
  constexpr int kLowest = Limits::min_exponent - Limits::digits;
  constexpr int kHighest = Limits::max_exponent - 1;
  std::mt19937_64 random(1);
  for (const auto& [low, high] : {std::pair{0, 0},
                                  {-30, 30},
                                  {-160, -120},
                                  {kLowest, kLowest + 60},
                                  {kHighest - 3, kHighest},
                                  {kLowest, kHighest}}) {
    for (const int count : {1, 2, 5, 255, 256, 2047, 2048, 20003}) {
      std::vector<Float> values(count);
      for (Float& value : values) {
        value = std::ldexp(std::uniform_real_distribution<Float>(-2, 2)(random),
                           std::uniform_int_distribution(low, high)(random));
      }
      check(values);
      // All but the smallest cancel, so no lost bit can hide.
      std::ranges::sort(values, {}, [](Float value) { return std::abs(value); });
      for (int index = 1; index < count; ++index) values.push_back(-values[index]);
      std::ranges::shuffle(values, random);
      check(values);
    }
  }
}

TEST(ExactSum, RandomDoubles) { check_random_values<double>(); }
TEST(ExactSum, RandomFloats) { check_random_values<float>(); }

TEST(ExactSum, LongRunsCarry) {
  for (const double value :
       {0x1.fffffffffffffp0, -0x1.fffffffffffffp1000, 0x0.fffffffffffffp-1022}) {
    const Doubles values(200'001, value);
    BigInteger exact;
    exact.add(value, std::ssize(values));
    expect_in_any_split(values, exact.rounded<double>(), exact.rounded<float>());
    ExactSum singly;
    for (const double& each : values) singly.add(std::span(&each, 1));
    expect_sum(singly, exact.rounded<double>(), exact.rounded<float>());
  }
}

// Multiplying the words stands for merging that many copies.
void merge_most_copies(ExactSum& sum) {
  for (std::int64_t& word : sum.words()) word *= std::int64_t{1} << 31;
}

TEST(ExactSum, GoesOnAfterTheLargestMerge) {
  for (const double value : {-DBL_TRUE_MIN, 0x1.fffffffffffffp100, DBL_MAX}) {
    ExactSum sum;
    sum.add(Doubles{value});
    merge_most_copies(sum);
    sum.add(Doubles(9, DBL_MAX));
    sum.add(Doubles(9, -DBL_MAX));
    merge_most_copies(sum);
    BigInteger exact;
    exact.add(value, std::int64_t{1} << 62);
    expect_sum(sum, exact.rounded<double>(), exact.rounded<float>());
  }
}

TEST(ExactSum, HugePartialSumsCancel) {
  ExactSum up;
  ExactSum down;
  up.add(Doubles(4, DBL_MAX));
  down.add(Doubles(4, -DBL_MAX));
  for (ExactSum* sum : {&up, &down, &up, &down, &up, &down}) merge_most_copies(*sum);
  expect_sum(down, -INFINITY, -INFINITY);
  up.add(Doubles{3});
  const auto words = up.words();
  std::ranges::transform(words, down.words(), words.begin(), std::plus());
  expect_sum(up, 3, 3);
}

TEST(ExactSum, IgnoresTheRoundingMode) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    expect_in_any_split<double>({1, 0x1p-60}, 1, 1);
    expect_in_any_split<double>({1, -0x1p-60}, 1, 1);
  }
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace icc::core
