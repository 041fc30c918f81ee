// Transfers within a node: plain loads and stores under the slice's lock. Every member takes that
// lock, so they are atomic and ordered, and each is complete when it returns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "icc/gmr/operand.h"
#include "icc/gmr/slice_lock.h"

namespace icc::gmr {

inline bool overlap(const void* first, const void* second, std::int64_t bytes) {
  const auto distance =
      reinterpret_cast<std::intptr_t>(first) - reinterpret_cast<std::intptr_t>(second);
  return distance < bytes && -distance < bytes;
}

int packed_length(const Operand& operand);  // Throws if it is too long to be copied whole.

// `target` is the target's buffer as this process sees it.
void access_directly(const Access& access, std::byte* target, SliceLock& lock);

}  // namespace icc::gmr
