// What ICC_VERIFY needs to know of a call beyond its Shape: the operator and the type signatures.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "icc/ops/builtin.h"
#include "icc/transport/error.h"

namespace icc::core {

// A name that can be sent as bytes. A longer one is cut short.
using ShortName = std::array<char, 64>;

constexpr ShortName short_name(std::string_view text) {
  ShortName name{};
  std::copy_n(text.begin(), std::min(text.size(), name.size() - 1), name.begin());
  return name;
}

// Equally long blocks hold the same sequence of basic types if their hashes are equal.
struct Signature {
  static constexpr std::uint64_t kMatchesAny = ~std::uint64_t{0};

  std::uint64_t hash = kMatchesAny;
  ShortName name{};
};

struct Labels {
  std::string_view operation;
  bool left_to_host = false;  // The drop-in does not take this operator on this type.

  // Of the input and the output: one, or one for each rank, or none to borrow the other side's.
  std::array<std::vector<const Signature*>, 2> types;

  void clear() {
    operation = {};
    left_to_host = false;
    for (auto& side : types) side.clear();
  }
};

std::string_view operator_label(Operator builtin);

// Functions have different addresses on different ranks, so no more than this can be compared.
constexpr std::string_view user_operator_label(bool commutative) {
  return commutative ? "a commutative user operator" : "a non-commutative user operator";
}

// Thrown on every rank, after rank 0 has printed it.
class ReportedFailure : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace icc::core
