// Copies between two buffers that both have gaps.
#pragma once

#include <cstdint>

#include "icc/base/memory.h"

namespace icc::core {

// The offsets are of packed bytes. Both buffers have packers, and `to` may overlap `from` only from
// below, in packed order.
void repack(Memory to, std::int64_t to_offset, Memory from, std::int64_t from_offset,
            std::int64_t bytes);

}  // namespace icc::core
