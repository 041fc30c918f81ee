// Compares every built-in kernel with the scalar reference, bit for bit.
#include "icc/ops/builtin.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <vector>

#include "icc/ops/vector_kernels.h"
#include "tests/ops/reference.h"

namespace icc::core {
namespace {

using Bytes = std::vector<std::byte>;

template <typename Number>
std::vector<Number> edge_values() {
  using Limits = std::numeric_limits<Number>;
  std::vector<Number> values = {0, 1, 2, static_cast<Number>(-1), Limits::lowest(), Limits::max()};
  if constexpr (std::is_floating_point_v<Number>) {
    values.insert(values.end(),
                  {-0.0, Limits::infinity(), -Limits::infinity(), Limits::denorm_min(),
                   Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::signaling_NaN()});
  }
  return values;
}

// In one format or the other: zero, the ends of the subnormals, one, the largest, infinity, NaNs.
template <HalfFloat Half>
std::vector<Half> edge_values() {
  std::vector<Half> values;
  for (const int bits : {0, 1, 0x7f, 0x3ff, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7c01, 0x7f7f, 0x7f80,
                         0x7f81, 0x7fff}) {
    values.insert(values.end(), {Half::from_bits(bits), Half::from_bits(bits | 0x8000)});
  }
  return values;
}

// Operands and their expected result, as bytes.
struct Sample {
  Bytes left;
  Bytes right;
  Bytes result;
};

// Every pair of edge values, then random bits.
template <typename Number>
Sample make_sample(Operator op) {
  Sample sample;
  const auto append = [](Bytes& bytes, Number value) {
    bytes.resize(bytes.size() + sizeof value);
    std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
  };
  const auto add = [&](Number left, Number right) {
    append(sample.left, left);
    append(sample.right, right);
    append(sample.result, reference(op, left, right));
  };
  for (const Number left : edge_values<Number>()) {
    for (const Number right : edge_values<Number>()) add(left, right);
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 400; ++i) {
    const auto bits = std::array{random(), random()};
    const auto numbers = std::bit_cast<std::array<Number, sizeof bits / sizeof(Number)>>(bits);
    add(numbers.front(), numbers.back());
  }
  return sample;
}

// Indexed by Element.
constexpr std::array kSampleMakers = {
    make_sample<std::int8_t>,   make_sample<std::int16_t>,  make_sample<std::int32_t>,
    make_sample<std::int64_t>,  make_sample<std::uint8_t>,  make_sample<std::uint16_t>,
    make_sample<std::uint32_t>, make_sample<std::uint64_t>, make_sample<float>,
    make_sample<double>,        make_sample<Float16>,       make_sample<BFloat16>};

// Reduces the sample in pieces of `piece` elements, so that each pair meets the body and the tails.
// The pieces go backwards, so that writing past the end of one spoils its neighbour.
void check(const Reduction& reduction, const Sample& sample, std::int64_t piece, int shift) {
  const auto size = std::ssize(sample.result);
  const auto padded = [&](Bytes bytes) {
    bytes.insert(bytes.begin(), shift, std::byte{0x5a});
    bytes.insert(bytes.end(), 128, std::byte{0x5a});
    return bytes;
  };
  const std::array before = {padded(sample.left), padded(sample.right), padded(Bytes(size))};
  for (int out = 0; out < 3; ++out) {
    auto buffers = before;
    auto expected = before;
    expected[out] = padded(sample.result);
    for (std::int64_t end = size; end > 0;) {
      const std::int64_t bytes = std::min(end, piece * reduction.element_size);
      end -= bytes;
      reduction(&buffers[0][shift + end], &buffers[1][shift + end], &buffers[out][shift + end],
                bytes);
    }
    ASSERT_TRUE(buffers == expected) << "piece " << piece << ", shift " << shift << ", out " << out;
  }
}

void check_all(Reduction (*find)(Element, Operator)) {
  for (int element = 0; element < kElementCount; ++element) {
    for (int op = 0; op < kOperatorCount; ++op) {
      if (Element(element) >= Element::float32 && Operator(op) > Operator::max) continue;
      SCOPED_TRACE(testing::Message() << "element " << element << ", operator " << op);
      const Sample sample = kSampleMakers[element](Operator(op));
      for (const int piece : {1, 3, 16, 33, 67, 128, 255, 1000}) {
        for (const int shift : {0, 1, 12}) {
          check(find(Element(element), Operator(op)), sample, piece, shift);
        }
      }
    }
  }
}

template <InstructionSet kSet>
void check_instruction_set() {
  if (kSet > best_instruction_set()) {
    EXPECT_FALSE(builtin_reduction(Element::int8, Operator::sum, kSet));
    GTEST_SKIP() << "this processor lacks the instruction set";
  }
  check_all(
      [](Element element, Operator op) { return builtin_reduction(element, op, kSet).value(); });
}

TEST(Builtin, PortableMatchesReference) { check_instruction_set<InstructionSet::portable>(); }
TEST(Builtin, Avx2MatchesReference) { check_instruction_set<InstructionSet::avx2>(); }
TEST(Builtin, Avx512MatchesReference) { check_instruction_set<InstructionSet::avx512>(); }

TEST(Builtin, OnlyThe16BitFormatsUse512BitVectors) {
  const InstructionSet narrow = std::min(best_instruction_set(), InstructionSet::avx2);
  EXPECT_EQ(builtin_reduction(Element::float64, Operator::sum)->kernel,
            builtin_reduction(Element::float64, Operator::sum, narrow)->kernel);
  EXPECT_EQ(builtin_reduction(Element::bfloat16, Operator::sum)->kernel,
            builtin_reduction(Element::bfloat16, Operator::sum, best_instruction_set())->kernel);
}

// The AVX-512 kernels' source, compiled for any processor.
TEST(Builtin, WidestVectorsMatchReference) {
  check_all([](Element element, Operator op) {
    const ElementKernels& row = kVectorKernels<64>[static_cast<int>(element)];
    return Reduction{.kernel = row.by_operator[static_cast<int>(op)],
                     .element_size = row.element_size};
  });
}

template <typename Number>
Number reduce(Element element, Operator op, Number left, Number right) {
  builtin_reduction(element, op)
      .value()(reinterpret_cast<const std::byte*>(&left),
               reinterpret_cast<const std::byte*>(&right), reinterpret_cast<std::byte*>(&left),
               sizeof left);
  return left;
}

TEST(Builtin, KnownAnswers) {
  EXPECT_EQ(reduce<std::uint8_t>(Element::uint8, Operator::sum, 200, 100), 44);
  EXPECT_EQ(reduce<std::int16_t>(Element::int16, Operator::sum, 20000, 20000), -25536);
  EXPECT_EQ(reduce<std::uint64_t>(Element::uint64, Operator::min, UINT64_MAX, 5), 5U);
  EXPECT_TRUE(std::signbit(reduce(Element::float64, Operator::min, 0.0, -0.0)));
  EXPECT_FALSE(std::signbit(reduce(Element::float64, Operator::max, -0.0, 0.0)));
  EXPECT_TRUE(std::isnan(reduce(Element::float32, Operator::max, 1.0F, NAN)));
}

TEST(Builtin, NothingToReduceTouchesNothing) {
  std::byte out{7};
  builtin_reduction(Element::int8, Operator::sum).value()(nullptr, nullptr, &out, 0);
  EXPECT_EQ(out, std::byte{7});
}

TEST(Builtin, FloatsHaveNoBitwiseOrLogicalOperators) {
  for (int op = static_cast<int>(Operator::band); op < kOperatorCount; ++op) {
    for (int element = static_cast<int>(Element::float32); element < kElementCount; ++element) {
      EXPECT_FALSE(builtin_reduction(Element(element), Operator(op)));
    }
  }
}

TEST(Builtin, OnlyRoundingMakesAReductionInexact) {
  EXPECT_TRUE(builtin_reduction(Element::int32, Operator::prod).value().exact);
  EXPECT_TRUE(builtin_reduction(Element::float64, Operator::min).value().exact);
  EXPECT_FALSE(builtin_reduction(Element::float64, Operator::sum).value().exact);
  EXPECT_FALSE(builtin_reduction(Element::float32, Operator::prod).value().exact);
}

}  // namespace
}  // namespace icc::core
