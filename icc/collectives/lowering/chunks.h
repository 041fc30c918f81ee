// Cuts a long call into chunks, which bounds the scratch of one that needs any.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/base/range.h"
#include "icc/collectives/selection/catalogue.h"
#include "icc/schedule/shape.h"

namespace icc::core {

inline constexpr std::int64_t kChunkBytes = 2 << 20;

// `repeats` windows in a row, of the vector or of each block, that all take the same schedule.
struct Chunks {
  Range first;
  std::int64_t repeats = 1;
};

std::vector<Chunks> chunks_of(const Shape& shape, int ranks, const Algorithm& algorithm,
                              std::int64_t chunk_bytes);

// The bytes of the whole vector that lie in `window`, or 0 where the ranks do not all know that.
std::int64_t shared_bytes(const Shape& shape, int ranks, Range window);

}  // namespace icc::core
