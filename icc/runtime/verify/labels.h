// What ICC_VERIFY needs to know of a call beyond its Shape: the operator and the type signatures.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "icc/base/type_signature.h"
#include "icc/runtime/call.h"

namespace icc::core {

struct Labels {
  std::string_view operation;
  bool left_to_host = false;  // The drop-in does not take this operator on this type.

  // Of the input and the output: one, or one for each rank, or none to borrow the other side's.
  std::array<std::vector<const Signature*>, 2> types;

  [[gnu::noinline]] void add(Side side, const Signature& type) {
    types[static_cast<int>(side)].push_back(&type);
  }

  void clear() {
    operation = {};
    left_to_host = false;
    for (auto& side : types) side.clear();
  }
};

}  // namespace icc::core
