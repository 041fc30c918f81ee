// A call as a logical vector of leaves, and where the caller keeps them.
#pragma once

#include "icc/schedule/placement.h"
#include "icc/schedule/shape.h"

namespace icc::core {

// A buffer with a block for each rank has them in rank order, `block` leaves each, and so has the
// logical vector. One vector has `block` leaves in all. It looks at none of the shape's sizes.
Placement map_buffers(const Shape& shape, int rank, int ranks, int block);

// In an all-to-all, a block that is replaced in place, or that stays on this rank, is one logical
// block. Any other that comes in lies beyond the outgoing ones.
inline Range incoming_block(int sender, int rank, int ranks, bool in_place) {
  return {in_place || sender == rank ? sender : ranks + sender, 1};
}

}  // namespace icc::core
