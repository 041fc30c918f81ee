// Turns a user's two-operand function into a three-operand reduction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "icc/base/memory.h"
#include "icc/ops/operand_memory.h"
#include "icc/ops/reduction.h"

namespace icc::core {

// For a function that expects its elements with gaps.
struct OperandLayout {
  const Packer* packer = nullptr;
  std::int64_t extent = 0;  // From one element to the next.

  // The bases of two arrays of `batch` elements, for operands that come packed.
  std::int64_t batch = 1;
  std::byte* in = nullptr;
  std::byte* inout = nullptr;

  // The memory that another such array takes, and where its base lies in that.
  std::int64_t array_bytes = 0;
  std::int64_t array_base = 0;
};

struct UserOperator {
  // Sets inout[i] = in[i] op inout[i]. `count` is positive and fits an int. The arrays are
  // disjoint, and aligned for any type of `element_size` bytes whose alignment is at most 64.
  void (*function)(const void* in, void* inout, std::int64_t count, const void* context) = nullptr;
  const void* context = nullptr;
  std::int64_t element_size = 1;  // Positive.
  bool commutative = false;
  const OperandLayout* layout = nullptr;  // Null if it takes packed elements.
};

// The reduction points at `user`, which must outlive it. It keeps the operands in order even if
// they commute, so that all ranks get the same bits.
Reduction user_reduction(const UserOperator& user);
Reduction user_reduction(const UserOperator&& user) = delete;

// Whole elements from the packed byte `offset` on. A packer must have the operator's layout.
struct ElementsAt {
  Memory memory;
  std::int64_t offset = 0;
  bool is_spare = false;  // So they may be overwritten.
};

bool has_layout(const Reduction& reduction);

// Room for one element, laid out as the reduction wants it. Throws std::bad_alloc.
Memory reserve_element(const Reduction& reduction, OperandMemory& memory);

// Sets out = left op right. It hands the function the operands with packers where they lie, which
// spares packing them and unpacking them again. False, having done nothing, unless the reduction is
// that of a user's operator with a layout. `out` may be `left` or `right`.
bool reduce_in_layout(const Reduction& reduction, ElementsAt left, ElementsAt right, ElementsAt out,
                      std::int64_t bytes);

}  // namespace icc::core
