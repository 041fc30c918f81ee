// What operators are called in messages.
#pragma once

#include <array>
#include <string_view>

#include "icc/ops/builtin.h"

namespace icc::core {

constexpr std::string_view operator_label(Operator builtin) {
  constexpr std::array<std::string_view, kOperatorCount> kNames = {
      "sum",        "product",     "minimum",     "maximum",    "bitwise and",
      "bitwise or", "bitwise xor", "logical and", "logical or", "logical xor"};
  return kNames[static_cast<int>(builtin)];
}

// Functions have different addresses on different ranks, so no more than this can be compared.
constexpr std::string_view user_operator_label(bool commutative) {
  return commutative ? "a commutative user operator" : "a non-commutative user operator";
}

}  // namespace icc::core
