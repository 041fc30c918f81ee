// The built-in kernels, written once for vectors of any width.
//
// Each instruction set compiles this file with its own flags. The linker must never pick an AVX
// copy of a function for a caller that runs anywhere, so everything here has internal linkage and
// calls compiler built-ins in place of the standard library's inline functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "icc/ops/half_formats.h"
#include "icc/ops/kernel_table.h"
#include "icc/ops/vector.h"

namespace icc::core {
namespace {

// Turns a comparison's 0 and -1 into 0 and 1.
template <typename V, typename Mask>
V zero_or_one(Mask mask) {
  return __builtin_bit_cast(V, mask & 1);
}

template <typename V>
auto is_number(V value) {
  return value == value;  // NOLINT(misc-redundant-expression)
}

// Given two NaNs the processor keeps its first operand's payload, and the compiler is free to swap
// operands. Hiding the right one behind a left NaN makes the result the same either way.
template <typename V>
V unless_left_is_nan(V left, V right) {
  return __builtin_bit_cast(V, bits_of(right) & is_number(left));
}

// One NaN for all cases keeps min and max commutative down to the bit.
template <typename V, typename Bits>
V nan_or(V left, V right, Bits otherwise) {
  using Number = std::remove_cvref_t<decltype(left[0])>;
  constexpr Number kNan = std::numeric_limits<Number>::quiet_NaN();
  return (is_number(left) & is_number(right)) ? __builtin_bit_cast(V, otherwise) : V{} + kNan;
}

constexpr auto kSum = [](auto left, auto right) { return left + right; };
constexpr auto kProd = [](auto left, auto right) { return left * right; };
constexpr auto kMin = [](auto left, auto right) { return left < right ? left : right; };
constexpr auto kMax = [](auto left, auto right) { return left > right ? left : right; };
constexpr auto kBitAnd = [](auto left, auto right) { return left & right; };
constexpr auto kBitOr = [](auto left, auto right) { return left | right; };
constexpr auto kBitXor = [](auto left, auto right) { return left ^ right; };
constexpr auto kLogicalAnd = []<typename V>(V left, V right) {
  return zero_or_one<V>(~((left == 0) | (right == 0)));
};
constexpr auto kLogicalOr = []<typename V>(V left, V right) {
  return zero_or_one<V>((left | right) != 0);
};
constexpr auto kLogicalXor = []<typename V>(V left, V right) {
  return zero_or_one<V>((left == 0) ^ (right == 0));
};

constexpr auto kFloatSum = [](auto left, auto right) {
  return left + unless_left_is_nan(left, right);
};
constexpr auto kFloatProd = [](auto left, auto right) {
  return left * unless_left_is_nan(left, right);
};
// The two orders differ only for zeros of opposite sign, where merging the bits picks the sign.
constexpr auto kFloatMin = [](auto first, auto second) {
  return nan_or(first, second, bits_of(kMin(first, second)) | bits_of(kMin(second, first)));
};
constexpr auto kFloatMax = [](auto first, auto second) {
  return nan_or(first, second, bits_of(kMax(first, second)) & bits_of(kMax(second, first)));
};

// A lone element is padded to the narrowest vector that the formats take.
template <typename Format, const auto& kCombine>
constexpr auto kHalfArithmetic = []<typename V>(V left, V right) {
  if constexpr (sizeof(V) == sizeof(std::int16_t)) {
    using Padded = Vector<std::int16_t, 16>;
    return V{Format::in_float(Padded{left[0]}, Padded{right[0]}, kCombine)[0]};
  } else {
    return Format::in_float(left, right, kCombine);
  }
};

// Min and max need no conversion: with their magnitudes inverted, negative numbers order as
// integers do, and -0.0 comes below +0.0.
template <typename Format, const auto& kChoose>
constexpr auto kHalfChoice = []<typename V>(V left, V right) -> V {
  constexpr std::int16_t kMagnitude = 0x7fff;
  const auto invert_negative = [](V bits) -> V { return bits ^ (bits >> 15 & kMagnitude); };
  const V chosen = invert_negative(kChoose(invert_negative(left), invert_negative(right)));
  const auto any_nan = kMax(left & kMagnitude, right & kMagnitude) > Format::kInfinity;
  return any_nan ? V{} + Format::kQuietNan : chosen;
};

template <typename V, const auto& kCombine>
[[gnu::always_inline]] inline void combine_at(const std::byte* left, const std::byte* right,
                                              std::byte* out, std::size_t offset) {
  V left_values;
  V right_values;
  __builtin_memcpy(&left_values, left + offset, sizeof(V));
  __builtin_memcpy(&right_values, right + offset, sizeof(V));
  const V result = kCombine(left_values, right_values);
  __builtin_memcpy(out + offset, &result, sizeof(V));
}

// The tail goes through the same operator as the body, as vectors of one element.
template <int kWidth, typename Number, const auto& kCombine>
[[gnu::flatten]] void kernel(const std::byte* left, const std::byte* right, std::byte* out,
                             std::int64_t count, const void* /*context*/) {
  constexpr std::size_t kNarrowWidth = 16;
  constexpr std::size_t kLine = 64;
  constexpr std::size_t kLookAhead = 2048;
  const std::size_t bytes = count * sizeof(Number);
  std::size_t done = 0;
  for (; done + std::size_t{2} * kWidth <= bytes; done += std::size_t{2} * kWidth) {
    // An operand often lies in another core's cache, too far away for the hardware's look-ahead.
    for (std::size_t line = 0; line < std::size_t{2} * kWidth && done + kLookAhead + line < bytes;
         line += kLine) {
      __builtin_prefetch(left + done + kLookAhead + line);
      __builtin_prefetch(right + done + kLookAhead + line);
    }
    combine_at<Vector<Number, kWidth>, kCombine>(left, right, out, done);
    combine_at<Vector<Number, kWidth>, kCombine>(left, right, out, done + kWidth);
  }
  for (; done + kNarrowWidth <= bytes; done += kNarrowWidth) {
    combine_at<Vector<Number, kNarrowWidth>, kCombine>(left, right, out, done);
  }
  for (; done < bytes; done += sizeof(Number)) {
    combine_at<Vector<Number, sizeof(Number)>, kCombine>(left, right, out, done);
  }
}

// Only min and max depend on the sign. The others work unsigned, where wrapping is defined.
template <int kWidth, typename Integer, typename Unsigned = std::make_unsigned_t<Integer>>
constexpr ElementKernels kIntegerKernels = {.element_size = sizeof(Integer),
                                            .is_integer = true,
                                            .by_operator = {
                                                kernel<kWidth, Unsigned, kSum>,
                                                kernel<kWidth, Unsigned, kProd>,
                                                kernel<kWidth, Integer, kMin>,
                                                kernel<kWidth, Integer, kMax>,
                                                kernel<kWidth, Unsigned, kBitAnd>,
                                                kernel<kWidth, Unsigned, kBitOr>,
                                                kernel<kWidth, Unsigned, kBitXor>,
                                                kernel<kWidth, Unsigned, kLogicalAnd>,
                                                kernel<kWidth, Unsigned, kLogicalOr>,
                                                kernel<kWidth, Unsigned, kLogicalXor>,
                                            }};

template <int kWidth, typename Float>
constexpr ElementKernels kFloatKernels = {.element_size = sizeof(Float),
                                          .is_integer = false,
                                          .by_operator = {
                                              kernel<kWidth, Float, kFloatSum>,
                                              kernel<kWidth, Float, kFloatProd>,
                                              kernel<kWidth, Float, kFloatMin>,
                                              kernel<kWidth, Float, kFloatMax>,
                                          }};

template <int kWidth, typename Format,
          int kArithmeticWidth = (kWidth < Format::kMaxWidth ? kWidth : Format::kMaxWidth)>
constexpr ElementKernels kHalfKernels = {
    .element_size = sizeof(std::int16_t),
    .is_integer = false,
    .by_operator = {
        kernel<kArithmeticWidth, std::int16_t, kHalfArithmetic<Format, kFloatSum>>,
        kernel<kArithmeticWidth, std::int16_t, kHalfArithmetic<Format, kFloatProd>>,
        kernel<kWidth, std::int16_t, kHalfChoice<Format, kMin>>,
        kernel<kWidth, std::int16_t, kHalfChoice<Format, kMax>>,
    }};

// The kernels for vectors of `kWidth` bytes.
template <int kWidth>
constexpr KernelTable kVectorKernels = {
    kIntegerKernels<kWidth, std::int8_t>,   kIntegerKernels<kWidth, std::int16_t>,
    kIntegerKernels<kWidth, std::int32_t>,  kIntegerKernels<kWidth, std::int64_t>,
    kIntegerKernels<kWidth, std::uint8_t>,  kIntegerKernels<kWidth, std::uint16_t>,
    kIntegerKernels<kWidth, std::uint32_t>, kIntegerKernels<kWidth, std::uint64_t>,
    kFloatKernels<kWidth, float>,           kFloatKernels<kWidth, double>,
    kHalfKernels<kWidth, Float16Format>,    kHalfKernels<kWidth, BFloat16Format>,
};

}  // namespace
}  // namespace icc::core
