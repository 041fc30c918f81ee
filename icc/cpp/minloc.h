// The operators that find the least or the greatest value, and its index.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "icc/cpp/operators.h"

namespace icc {

// Any other struct with these two members serves as well.
template <typename T, typename Index = long>
struct ValueIndex {
  T value;
  Index index;

  bool operator==(const ValueIndex&) const = default;
};

template <typename T, typename Index>
ValueIndex(T, Index) -> ValueIndex<T, Index>;

namespace detail {

template <Operator kOperator>
struct Locating {};

template <typename T>
inline constexpr bool kIsFloating =
    std::is_floating_point_v<T> || std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

// These read the bits, since the program may be compiled with -ffast-math.
template <typename T>
bool is_nan(const T& value) {
  constexpr auto kInfinity = std::uint64_t{0x7ff} << 52;
  return std::bit_cast<std::uint64_t>(static_cast<double>(value)) << 1 > kInfinity << 1;
}

template <typename T>
bool has_sign(const T& value) {
  return std::bit_cast<std::int64_t>(static_cast<double>(value)) < 0;
}

// In the order of min and max, where a NaN beats every number and -0.0 is below +0.0.
template <Operator kOperator, typename T>
bool beats(const T& value, const T& other) {
  const T& low = kOperator == Operator::min ? value : other;
  const T& high = kOperator == Operator::min ? other : value;
  if constexpr (kIsFloating<T>) {
    if (is_nan(value) || is_nan(other)) return !is_nan(other);
    if (has_sign(low) != has_sign(high)) return has_sign(low);
  }
  return low < high;
}

template <typename T, Operator kOperator>
void keep_winners(const void* in, void* inout, long count, const void* /*state*/) {
  using Number = decltype(T::value);
  for (long at = 0; at < count; ++at) {
    const T& left = static_cast<const T*>(in)[at];
    T& right = static_cast<T*>(inout)[at];
    if (beats<kOperator>(left.value, right.value) ||
        (!beats<kOperator>(right.value, left.value) && left.index < right.index)) {
      // With its padding, so that all ranks get the same bytes.
      std::memcpy(static_cast<void*>(&right), &left, sizeof(T));
    }
    if constexpr (kIsFloating<Number>) {
      if (is_nan(right.value)) right.value = Number(std::numeric_limits<float>::quiet_NaN());
    }
  }
}

template <typename T, Operator kOperator>
LastingOperator operator_for(Locating<kOperator> /*tag*/) {
  constexpr bool kFits = requires(const T& left, const T& right) {
    left.value < right.value;
    left.index < right.index;
  };
  static_assert(kFits,
                "icc: minloc and maxloc take elements with a value and an index; pass "
                "icc::ValueIndex{value, index}");
  if constexpr (kFits) {
    static const iCC_g_Op op = [] {
      iCC_g_Op made = make_operator<T>({keep_winners<T, kOperator>, nullptr, nullptr, true});
      iCC_detail_label(made, kOperator == Operator::min ? "minloc" : "maxloc");
      return made;
    }();
    return {op};
  } else {
    return {};
  }
}

}  // namespace detail

// Of equal values, the one with the lowest index wins.
// NOLINTBEGIN(readability-identifier-naming): these read as functions.
inline constexpr detail::Locating<detail::Operator::min> minloc;
inline constexpr detail::Locating<detail::Operator::max> maxloc;
// NOLINTEND(readability-identifier-naming)

}  // namespace icc
