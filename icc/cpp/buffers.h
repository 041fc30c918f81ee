// What the C++ interface takes as data: values, contiguous ranges, and blocks within a range.
#pragma once

#include <bit>
#include <concepts>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <type_traits>
#include <vector>

#include "icc/cpp/bridge.h"
#include "icc/cpp/float16.h"

namespace icc {
namespace detail {

template <typename R>
concept Range = std::ranges::range<R>;

// Take one by reference: otherwise an array would decay, and pass for a value too.
template <typename T>
concept Value = !Range<T>;

template <typename R>
concept Integers = Range<R> && std::integral<std::ranges::range_value_t<R>>;

template <typename R>
using ElementOf = std::ranges::range_value_t<R>;

template <typename T>
constexpr Element element_of() {
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    const auto first = static_cast<int>(std::is_signed_v<T> ? Element::int8 : Element::uint8);
    return static_cast<Element>(first + std::countr_zero(sizeof(T)));
  }
  if (std::is_same_v<T, std::byte>) return Element::uint8;
  if (std::is_same_v<T, float>) return Element::float32;
  if (std::is_same_v<T, double>) return Element::float64;
  if (std::is_same_v<T, Float16>) return Element::float16;
  if (std::is_same_v<T, BFloat16>) return Element::bfloat16;
  return Element::other;
}

template <typename T>
iCC_g_Datatype datatype_of() {
  static_assert(std::is_trivially_copyable_v<T>,
                "icc: elements travel as bytes, so their type must be trivially copyable");
  static const iCC_g_Datatype type = iCC_detail_datatype(element_of<T>(), sizeof(T));
  return type;
}

template <typename R>
Buffer buffer_of(R& range) {
  constexpr bool kIsContiguous = std::ranges::contiguous_range<R&> && std::ranges::sized_range<R&>;
  static_assert(kIsContiguous,
                "icc: a range must be contiguous, like std::vector (except of bool), std::array or "
                "std::span");
  if constexpr (kIsContiguous) {
    return {std::ranges::data(range), static_cast<long>(std::ranges::size(range))};
  } else {
    return {};
  }
}

}  // namespace detail

// Where each rank's block lies in a range, in elements. Without displacements the blocks are
// packed in rank order, and fill it.
class Blocks {
 public:
  Blocks() = default;
  Blocks(std::initializer_list<long> counts) : counts_(counts) {}

  template <detail::Integers Counts>
  Blocks(const Counts& counts) : counts_(std::begin(counts), std::end(counts)) {}

  template <detail::Integers Counts = std::initializer_list<long>,
            detail::Integers Displacements = std::initializer_list<long>>
  Blocks(const Counts& counts, const Displacements& displacements)
      : counts_(std::begin(counts), std::end(counts)),
        displacements_(std::begin(displacements), std::end(displacements)) {}

  const std::vector<long>& counts() const { return counts_; }
  const std::vector<long>& displacements() const { return displacements_; }

 private:
  std::vector<long> counts_;
  std::vector<long> displacements_;
};

// Asks a form that exchanges the lengths to return them too.
struct WithCounts {
  explicit WithCounts() = default;
};
inline constexpr WithCounts with_counts;  // NOLINT(readability-identifier-naming)

template <typename T>
struct Counted {
  std::vector<T> values;     // Packed in the order of the ranks that sent them.
  std::vector<long> counts;  // How many each rank sent.
};

namespace detail {

inline Layout layout_of(const Blocks* blocks) {
  if (blocks == nullptr) return {};
  return {{blocks->counts().data(), std::ssize(blocks->counts())},
          {blocks->displacements().data(), std::ssize(blocks->displacements())}};
}

}  // namespace detail
}  // namespace icc
