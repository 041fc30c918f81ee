// The built-in operators on one pair of numbers, written plainly, to check the kernels against.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include "icc/cpp/float16.h"
#include "icc/ops/builtin.h"

namespace icc::core {

template <std::integral Integer>
Integer reference(Operator op, Integer left, Integer right) {
  const auto wide = [](Integer value) { return static_cast<std::uint64_t>(value); };
  switch (op) {
    case Operator::sum:
      return static_cast<Integer>(wide(left) + wide(right));
    case Operator::prod:
      return static_cast<Integer>(wide(left) * wide(right));
    case Operator::min:
      return std::min(left, right);
    case Operator::max:
      return std::max(left, right);
    case Operator::band:
      return left & right;
    case Operator::bor:
      return left | right;
    case Operator::bxor:
      return left ^ right;
    case Operator::land:
      return left && right;
    case Operator::lor:
      return left || right;
    case Operator::lxor:
      return !left != !right;
  }
  return 0;
}

template <std::floating_point Float>
Float reference(Operator op, Float left, Float right) {
  if (op == Operator::sum) return std::isnan(left) ? left + left : left + right;
  if (op == Operator::prod) return std::isnan(left) ? left * left : left * right;
  if (std::isnan(left) || std::isnan(right)) return std::numeric_limits<Float>::quiet_NaN();
  const bool left_is_lower = left == right ? std::signbit(left) : left < right;
  return left_is_lower == (op == Operator::min) ? left : right;
}

template <typename Number>
concept HalfFloat = std::same_as<Number, Float16> || std::same_as<Number, BFloat16>;

// Works in double, to show that the kernels lose nothing by rounding to float first.
template <HalfFloat Half>
Half reference(Operator op, Half left, Half right) {
  return Half(reference<double>(op, left, right));
}

}  // namespace icc::core
