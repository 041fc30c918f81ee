// A call, or one chunk of it, as a logical vector: its blocks, and where the caller keeps them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "icc/base/range.h"
#include "icc/schedule/placement.h"
#include "icc/schedule/shape.h"

namespace icc::core {

struct BufferMap {
  Range whole;
  std::vector<Range> blocks;    // By rank. Empty if the collective has a single vector.
  std::vector<Range> incoming;  // By rank, in an all-to-all; `blocks` are then the outgoing ones.
  Placement placement;
};

inline constexpr Range kEverything{0, std::numeric_limits<std::int64_t>::max()};

// Takes only the bytes in `window` of the vector, or of each block.
BufferMap map_buffers(const Shape& shape, int rank, int ranks, Range window = kEverything);

}  // namespace icc::core
