// Turns counts into bytes, and refuses those that cannot be right.
#pragma once

#include <cstdint>

namespace icc::core {

// A call's buffers hold at most this much, which leaves room for sums of offsets.
inline constexpr std::int64_t kMaxBytes = std::int64_t{1} << 56;

[[noreturn]] void refuse_count(std::int64_t count, std::int64_t unit);
[[noreturn]] void refuse_displacement(std::int64_t displacement, std::int64_t unit);
[[noreturn]] void refuse_own_block(std::int64_t sent, std::int64_t received);

inline void check_own_block(std::int64_t sent, std::int64_t received) {
  if (sent != received) refuse_own_block(sent, received);
}

inline std::int64_t bytes_of(std::int64_t count, std::int64_t unit) {
  std::int64_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, unit, &bytes) || bytes > kMaxBytes) {
    refuse_count(count, unit);
  }
  return bytes;
}

inline std::int64_t offset_of(std::int64_t displacement, std::int64_t unit) {
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(displacement, unit, &bytes) || bytes > kMaxBytes ||
      bytes < -kMaxBytes) {
    refuse_displacement(displacement, unit);
  }
  return bytes;
}

}  // namespace icc::core
