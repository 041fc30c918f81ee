// The limits of shared memory, which the transport keeps and the cost model counts on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace icc::core {

inline constexpr std::int64_t kShortMessageBytes = 8 << 10;  // No longer one is eager.
inline constexpr int kMostReaders = 64;                      // Of one FIFO.
inline constexpr std::int64_t kLongestRelay = 256 << 10;

// A rank has a ring buffer for each rank of its node, and 1 MiB for them all.
constexpr std::int64_t ring_bytes_among(int ranks) {
  return std::min(128U << 10, std::bit_floor((1U << 20) / ranks));
}

// A longer message gains more from a FIFO, whose two ends copy at once.
constexpr std::int64_t eager_limit_in(std::int64_t ring_bytes) {
  return std::min(ring_bytes / 4, kShortMessageBytes);
}

}  // namespace icc::core
