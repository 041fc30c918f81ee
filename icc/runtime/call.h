// A collective call with its addresses.
#pragma once

#include <cstdint>
#include <cstring>

#include "icc/base/memory.h"
#include "icc/ops/reduction.h"
#include "icc/schedule/shape.h"

namespace icc::core {

struct Call {
  Shape shape;  // What it says of the operator is taken from `reduction`.
  Memory input{};
  Memory output{};
  Reduction reduction{};

  void adopt_operator() {
    shape.commutative = reduction.commutative;
    shape.exact = reduction.exact;
    shape.element_size = reduction.element_size;
  }
};

// Old programs gather from, and scatter to, somewhere inside the buffer of all blocks. Such a call
// runs in place, and this moves the caller's own block: before a gather, or after a scatter.
struct OwnBlockMove {
  void* to = nullptr;
  const void* from = nullptr;
  std::int64_t bytes = 0;

  void operator()() const {
    if (to != from) std::memmove(to, from, bytes);
  }
};

constexpr bool moves_own_block_last(Collective collective) {
  return collective == Collective::scatter || collective == Collective::scatterv;
}

}  // namespace icc::core
