// The tables of built-in kernels, one for each instruction set.
#pragma once

#include <array>
#include <cstdint>

#include "icc/ops/builtin.h"
#include "icc/ops/reduction.h"

namespace icc::core {

struct ElementKernels {
  std::int64_t element_size;
  bool is_integer;
  std::array<Kernel, kOperatorCount> by_operator;  // Null where the operator does not apply.
};

// Indexed by Element.
using KernelTable = std::array<ElementKernels, kElementCount>;

extern const KernelTable kPortableKernels;
extern const KernelTable kAvx2Kernels;    // On x86-64 only.
extern const KernelTable kAvx512Kernels;  // Likewise.

}  // namespace icc::core
