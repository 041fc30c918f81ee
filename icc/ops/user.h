// Turns a user's two-operand function into a three-operand reduction.
#pragma once

#include <cstdint>

#include "icc/ops/reduction.h"

namespace icc::core {

struct UserOperator {
  // Sets inout[i] = in[i] op inout[i]. `count` is positive and fits an int. The arrays are
  // disjoint, and aligned for any type of `element_size` bytes whose alignment is at most 64.
  void (*function)(const void* in, void* inout, std::int64_t count, const void* context) = nullptr;
  const void* context = nullptr;
  std::int64_t element_size = 1;  // Positive.
  bool commutative = false;
};

// The reduction points at `user`, which must outlive it. It keeps the operands in order even if
// they commute, so that all ranks get the same bits. It allocates only for elements larger than 8
// KiB.
Reduction user_reduction(const UserOperator& user);
Reduction user_reduction(const UserOperator&& user) = delete;

}  // namespace icc::core
