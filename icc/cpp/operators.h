// The operators of reductions: built-in ones, and any function of two elements.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "icc/cpp/buffers.h"
#include "icc/cpp/error.h"

namespace icc {
namespace detail {

template <Operator kOperator>
struct Builtin {};

template <typename Function>
struct Commutative {
  [[no_unique_address]] Function function;  // Stateless ones stay so, and need no allocation.

  template <typename T>
  requires std::is_invocable_v<const Function&, const T&, const T&>
  auto operator()(const T& left, const T& right) const { return function(left, right); }
};

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming): these read as functions.
inline constexpr detail::Builtin<detail::Operator::sum> sum;
inline constexpr detail::Builtin<detail::Operator::prod> prod;
inline constexpr detail::Builtin<detail::Operator::min> min;
inline constexpr detail::Builtin<detail::Operator::max> max;
inline constexpr detail::Builtin<detail::Operator::band> bit_and;
inline constexpr detail::Builtin<detail::Operator::bor> bit_or;
inline constexpr detail::Builtin<detail::Operator::bxor> bit_xor;
inline constexpr detail::Builtin<detail::Operator::land> logical_and;
inline constexpr detail::Builtin<detail::Operator::lor> logical_or;
inline constexpr detail::Builtin<detail::Operator::lxor> logical_xor;
// NOLINTEND(readability-identifier-naming)

// Promises that the operands may be swapped, which lets long vectors take quicker algorithms.
template <typename Function>
detail::Commutative<Function> commutative(Function function) {
  return {std::move(function)};
}

namespace detail {

struct FreeOperator {
  void operator()(iCC_g_Op op) const { iCC_g_Op_free(&op); }
};
using OwnedOperator = std::unique_ptr<iCC_g_tOp, FreeOperator>;

struct LastingOperator {
  iCC_g_Op handle;
  iCC_g_Op get() const { return handle; }
};

struct NoOperator {};

template <typename Function>
inline constexpr bool kIsCommutative = false;
template <typename Function>
inline constexpr bool kIsCommutative<Commutative<Function>> = true;

template <typename T, typename Function>
void apply(const void* in, void* inout, long count, const void* state) {
  const auto& function = *static_cast<const Function*>(state);
  const T* const left = static_cast<const T*>(in);
  T* const right = static_cast<T*>(inout);
  for (long index = 0; index < count; ++index) {
    right[index] = static_cast<T>(function(left[index], std::as_const(right[index])));
  }
}

template <typename T>
iCC_g_Op make_operator(const Closure& closure) {
  static_assert(alignof(T) <= 64,
                "icc: elements of a reduction may be aligned to 64 bytes at most");
  iCC_g_Op op = iCC_g_OP_NULL;
  check(iCC_detail_closure(&closure, datatype_of<T>(), &op));
  return op;
}

template <typename T, typename Function>
OwnedOperator make_closure(Function function) {
  const Closure closure{apply<T, Function>,
                        [](const void* state) { delete static_cast<const Function*>(state); },
                        new Function(std::move(function)), kIsCommutative<Function>};
  return OwnedOperator(make_operator<T>(closure));
}

template <typename T>
LastingOperator operator_for(NoOperator /*none*/) {
  return {};
}

// The result may need a cast, as the float from two Float16 does.
template <typename Function, typename T>
concept Combines = requires(const Function& function, const T& element) {
  static_cast<T>(function(element, element));
};

template <typename T, typename Function>
auto operator_for(Function function) {
  constexpr bool kFits = Combines<Function, T>;
  static_assert(kFits,
                "icc: an operator must take two elements and return one, and must not be mutable");
  if constexpr (!kFits) {
    return LastingOperator{};
  } else if constexpr (std::is_empty_v<Function>) {
    static const iCC_g_Op op = make_closure<T>(std::move(function)).release();
    return LastingOperator{op};
  } else {
    return make_closure<T>(std::move(function));
  }
}

// For types that have no kernel, such as std::complex and long double.
template <typename T, Operator kOperator>
struct Fallback {
  T operator()(const T& left, const T& right) const {
    if constexpr (kOperator == Operator::sum && requires { T(left + right); }) {
      return left + right;
    } else if constexpr (kOperator == Operator::prod && requires { T(left * right); }) {
      return left * right;
    } else if constexpr (kOperator == Operator::min && requires { left < right; }) {
      return right < left ? right : left;
    } else if constexpr (kOperator == Operator::max && requires { left < right; }) {
      return left < right ? right : left;
    } else {
      static_assert(sizeof(T) == 0,
                    "icc: this type lacks the +, * or < that the operator needs; pass a lambda");
    }
  }
};

template <typename T, Operator kOperator>
LastingOperator operator_for(Builtin<kOperator> /*tag*/) {
  constexpr Element kElement = element_of<T>();
  constexpr bool kIsArithmetic = kOperator <= Operator::max;
  static_assert(kIsArithmetic || kElement <= Element::uint64,
                "icc: bitwise and logical operators take integers and bool only");
  static_assert(!std::is_same_v<T, bool> || kOperator != Operator::sum,
                "icc: a sum of bool has no room to count; use icc::logical_or, or sum integers");
  if constexpr (kIsArithmetic && kElement == Element::other) {
    return operator_for<T>(Fallback<T, kOperator>{});
  } else {
    static const iCC_g_Op op = iCC_detail_operator(kOperator);
    return {op};
  }
}

}  // namespace detail
}  // namespace icc
