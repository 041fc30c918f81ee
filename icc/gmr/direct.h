// Transfers within a node: plain loads and stores under the slice's lock. Every member takes that
// lock, so they are atomic and ordered, and each is complete when it returns.
#pragma once

#include <cstddef>

#include "icc/gmr/operand.h"
#include "icc/gmr/slice_lock.h"

namespace icc::gmr {

// `target` is the target's buffer as this process sees it.
void access_directly(const Access& access, std::byte* target, SliceLock& lock);

}  // namespace icc::gmr
