// Byte counts as people write them: 64, 4k, 1MiB.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace icc::bench {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

// Suffixes are powers of 1024, in either case. Throws std::invalid_argument.
std::int64_t parse_size(std::string_view text);

// In the largest unit that divides it, such as "1536 KiB".
std::string format_size(std::int64_t bytes);

// To about three digits.
std::string format_rounded_size(std::int64_t bytes);  // "1.5 MiB".
std::string abbreviate_size(std::int64_t bytes);      // "1.5M".

}  // namespace icc::bench
