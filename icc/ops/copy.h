// Copies bytes, where the C library's choices would be wrong.
//
// For medium lengths it uses `rep movsb`, which on AMD processors runs at a tenth of its speed when
// source and destination lie at nearly the same offset in their pages, as a slot and a malloc'd
// buffer do. On Intel's it is the best choice. But on neither can the library tell from one part of
// a vector that the whole is too long for the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace icc::core {

inline constexpr std::int64_t kTooLongForCache = 8 << 20;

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
