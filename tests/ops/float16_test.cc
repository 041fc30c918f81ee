// Checks the 16-bit formats and their kernels on every value, against a table made with ldexp.
#include "icc/cpp/float16.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "icc/ops/builtin.h"
#include "tests/ops/reference.h"

namespace icc::core {
namespace {

constexpr int kSign = 0x8000;
constexpr int kValueCount = 0x10000;

static_assert(sizeof(Float16) == 2 && std::is_trivially_copyable_v<Float16>);
static_assert(sizeof(BFloat16) == 2 && std::is_trivially_copyable_v<BFloat16>);
static_assert(Float16{}.bits() == 0 && !std::is_convertible_v<float, Float16>);
static_assert(Float16(1).bits() == 0x3c00 && Float16::from_bits(0x7bff) == 65504.0F);
static_assert(BFloat16(true).bits() == 0x3f80 && BFloat16(Float16(-2.5L)) == -2.5F);

template <typename Half>
class HalfFormat : public testing::Test {
 protected:
  static constexpr bool kIsFloat16 = std::is_same_v<Half, Float16>;
  static constexpr Element kElement = kIsFloat16 ? Element::float16 : Element::bfloat16;
  static constexpr int kUnitsPerBinade = kIsFloat16 ? 1024 : 128;
  static constexpr int kLowestExponent = kIsFloat16 ? -24 : -133;
  static constexpr int kInfinity = kSign - kUnitsPerBinade;

  // Counts upwards in steps that double with each binade. Infinity gets the next power of two.
  HalfFormat() {
    for (int bits = 0; bits < kInfinity; ++bits) {
      const int exponent = kLowestExponent + std::max(bits / kUnitsPerBinade - 1, 0);
      magnitudes.push_back(magnitudes.back() + std::ldexp(1.0, exponent));
    }
  }

  double value_of(int bits) const {
    const int index = bits % kSign;
    if (index > kInfinity) return NAN;
    return (bits < kSign ? 1 : -1) * (index == kInfinity ? INFINITY : magnitudes[index]);
  }

  int nearest(double value) const {
    const double magnitude = std::min(std::abs(value), magnitudes.back());
    int bits = std::ranges::lower_bound(magnitudes, magnitude) - magnitudes.begin();
    if (bits > 0) {
      const double halfway = (magnitudes[bits - 1] + magnitudes[bits]) / 2;
      if (magnitude < halfway || (magnitude == halfway && bits % 2 != 0)) --bits;
    }
    return std::signbit(value) ? bits + kSign : bits;
  }

  // `step(x, direction)` is the neighbour of x, outwards for 1 and inwards for -1.
  template <typename Number>
  void check_halfway_points(auto step) const {
    for (int below = 0; below < kInfinity; ++below) {
      for (const int sign : {0, kSign}) {
        const double halfway = (magnitudes[below] + magnitudes[below + 1]) / (sign == 0 ? 2 : -2);
        if constexpr (std::is_integral_v<Number>) {
          const bool fits = std::abs(halfway) < std::ldexp(1, std::numeric_limits<Number>::digits);
          if (!fits || halfway != std::trunc(halfway) || (sign && std::is_unsigned_v<Number>)) {
            continue;
          }
        }
        const auto tie = static_cast<Number>(halfway);
        ASSERT_EQ(Half(tie).bits(), sign + below + below % 2) << tie;
        ASSERT_EQ(Half(step(tie, -1)).bits(), sign + below) << tie;
        ASSERT_EQ(Half(step(tie, 1)).bits(), sign + below + 1) << tie;
      }
    }
  }

  // Combines every value with `right(bits)`, in every instruction set.
  void check_kernels(Operator op, auto right) const {
    std::vector<std::uint16_t> lefts(kValueCount);
    std::vector<std::uint16_t> rights(kValueCount);
    for (int bits = 0; bits < kValueCount; ++bits) {
      lefts[bits] = bits;
      rights[bits] = right(bits);
    }
    const auto portable = reduce(op, InstructionSet::portable, lefts, rights);
    for (int bits = 0; bits < kValueCount; ++bits) {
      const double expected = reference(op, value_of(bits), value_of(rights[bits]));
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(value_of(portable[bits]))
                                       : portable[bits] == nearest(expected))
          << std::hex << bits << " and " << rights[bits] << " give " << portable[bits];
    }
    for (const InstructionSet set : {InstructionSet::avx2, InstructionSet::avx512}) {
      ASSERT_TRUE(set > best_instruction_set() || reduce(op, set, lefts, rights) == portable);
    }
  }

  static std::vector<std::uint16_t> reduce(Operator op, InstructionSet set,
                                           std::vector<std::uint16_t> left,
                                           const std::vector<std::uint16_t>& right) {
    auto* inout = reinterpret_cast<std::byte*>(left.data());
    builtin_reduction(kElement, op, set)
        .value()(inout, reinterpret_cast<const std::byte*>(right.data()), inout,
                 2 * std::ssize(left));
    return left;
  }

  std::vector<double> magnitudes = {0};  // Indexed by bits.
};

using Formats = testing::Types<Float16, BFloat16>;
TYPED_TEST_SUITE(HalfFormat, Formats, );

TYPED_TEST(HalfFormat, EveryValueConvertsBothWays) {
  for (int bits = 0; bits < kValueCount; ++bits) {
    const double expected = this->value_of(bits);
    const float widened = TypeParam::from_bits(bits);
    if (std::isnan(expected)) {
      ASSERT_TRUE(std::isnan(widened)) << bits;
      ASSERT_EQ(TypeParam(widened).bits(), bits | this->kUnitsPerBinade / 2);
    } else {
      ASSERT_EQ(std::bit_cast<std::uint64_t>(double{widened}),
                std::bit_cast<std::uint64_t>(expected));
      ASSERT_EQ(TypeParam(widened).bits(), bits);
      ASSERT_EQ(TypeParam(expected).bits(), bits);
    }
  }
}

TYPED_TEST(HalfFormat, HalfwayPointsAndTheirNeighboursRoundOnce) {
  const auto next_float = [](auto value, int way) {
    return std::nextafter(value, way < 0 ? 0 : value * 2);
  };
  this->template check_halfway_points<float>(next_float);
  this->template check_halfway_points<double>(next_float);
  this->template check_halfway_points<long double>(next_float);
  const auto next_integer = [](auto value, int way) { return value + (value > 0 ? way : -way); };
  this->template check_halfway_points<std::int32_t>(next_integer);
  this->template check_halfway_points<std::int64_t>(next_integer);
  this->template check_halfway_points<std::uint64_t>(next_integer);
}

TYPED_TEST(HalfFormat, ExtremesOfWiderTypes) {
  const auto check = [&]<typename Float>(Float /*type*/) {
    using Limits = std::numeric_limits<Float>;
    EXPECT_EQ(TypeParam(Limits::max()).bits(), this->kInfinity);
    EXPECT_EQ(TypeParam(-Limits::infinity()).bits(), kSign + this->kInfinity);
    EXPECT_EQ(TypeParam(-Limits::denorm_min()).bits(), kSign);
    EXPECT_TRUE(std::isnan(float{TypeParam(Limits::quiet_NaN())}));
  };
  check(0.0F);
  check(0.0);
  check(0.0L);
  // The whole payload of these NaNs is cut off.
  EXPECT_TRUE(std::isnan(float{TypeParam(std::bit_cast<float>(0x7f80'0001))}));
  EXPECT_TRUE(std::isnan(float{TypeParam(std::bit_cast<double>(0x7ff0'0000'0000'0001))}));
  EXPECT_EQ(TypeParam(INT64_MIN).bits(), this->nearest(-0x1p63));
  EXPECT_EQ(TypeParam(UINT64_MAX).bits(), this->nearest(0x1p64));
}

// Times one gives each value back; the other factors reach ties, subnormals and overflow.
TYPED_TEST(HalfFormat, KernelsConvertEveryValue) {
  for (const double factor : {1.0, 0.5, 1.5, 0x1p-9}) {
    this->check_kernels(Operator::prod, [&](int /*bits*/) { return this->nearest(factor); });
  }
}

TYPED_TEST(HalfFormat, KernelsRoundEveryHalfwayPoint) {
  this->check_kernels(Operator::sum, [&](int bits) {
    const double half_step = (this->value_of(bits + 1) - this->value_of(bits)) / 2;
    return std::isfinite(half_step) ? this->nearest(half_step) : 0;
  });
}

TYPED_TEST(HalfFormat, KernelsMatchOnSeededPairs) {
  std::mt19937 random(1);
  for (const Operator op : {Operator::sum, Operator::prod, Operator::min, Operator::max}) {
    SCOPED_TRACE(static_cast<int>(op));
    this->check_kernels(op, [&](int /*bits*/) { return random(); });
    this->check_kernels(op, [&](int bits) { return bits ^ (random() & 0x87ff); });  // Of like size.
  }
}

}  // namespace
}  // namespace icc::core
