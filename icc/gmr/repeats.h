// Accumulates whose target names a location more than once, as ARMCI's vector calls may. MPI
// forbids those, and combining packed copies would lose all updates but the last, so they go block
// by block.
#pragma once

#include <cstdint>
#include <functional>

#include "icc/gmr/operand.h"

namespace icc::gmr {

// transfer(access to an array, its offset from the target's buffer) starts each block, and
// complete() frees their local buffers. Returns false, having done nothing, if no location repeats.
bool accumulate_if_repeated(const Access& access,
                            const std::function<void(const Access&, std::int64_t)>& transfer,
                            const std::function<void()>& complete);

}  // namespace icc::gmr
