// Copies bytes, where the C library's choices would be wrong.
//
// For medium lengths it uses `rep movsb`, which on AMD processors runs at a tenth of its speed when
// source and destination lie at nearly the same offset in their pages, as a slot and a malloc'd
// buffer do. On Intel's it is the best choice. But on neither can the library tell from one part of
// a vector that the whole is too long for the cache.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace icc::core {

inline constexpr std::int64_t kMostCachedBytes = 8 << 20;
inline std::atomic<std::int64_t> most_cached_bytes = kMostCachedBytes;

// How much of the last-level cache this process has to itself. A copy needs room for both its ends.
inline void set_share_of_cache(std::int64_t bytes) {
  constexpr std::int64_t kLeast = 1 << 20;  // A core's own caches hold about so much.
  most_cached_bytes = std::clamp(bytes / 2, kLeast, kMostCachedBytes);
}

inline bool is_too_long_for_cache(std::int64_t bytes) {
  return bytes >= most_cached_bytes.load(std::memory_order_relaxed);
}

void copy_long(std::byte* to, const std::byte* from, std::int64_t bytes, bool bypass_cache);

// As memmove, except that `to` may overlap `from` only from below.
inline void copy_bytes(std::byte* to, const std::byte* from, std::int64_t bytes,
                       bool bypass_cache = false) {
  constexpr std::int64_t kLong = 2048;
  if (bytes == sizeof(double)) {  // The commonest message of all.
    std::memmove(to, from, sizeof(double));
  } else if (bytes >= kLong) {
    copy_long(to, from, bytes, bypass_cache);
  } else if (bytes > 0) {
    std::memmove(to, from, bytes);
  }
}

}  // namespace icc::core
