// Lengths that share a choice of algorithm. There are four classes to an octave, and each power of
// two is the longest of its class.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace icc::core {

struct SizeClass {
  static constexpr int kShortest = 16;  // All lengths up to this make the first class.
  static constexpr int kBits = 2;       // Of those after the leading one, so many tell a class.

  // They count from 0 without a gap.
  static int index_of(std::int64_t bytes) {
    if (bytes <= kShortest) return 0;
    const int shift = shift_of(bytes);
    return ((shift - shift_of(kShortest + 1) - 1) << kBits) +
           static_cast<int>((bytes - 1) >> shift) + 1;
  }

  static SizeClass of(std::int64_t bytes) {
    if (bytes <= kShortest) return {0, kShortest};
    const int shift = shift_of(bytes);
    const std::int64_t below = (bytes - 1) >> shift << shift;
    return {below + 1, below + (std::int64_t{1} << shift)};
  }

  bool contains(std::int64_t bytes) const { return shortest <= bytes && bytes <= longest; }

  // Parts the lengths up to `bound` from those above, and keeps the side with `bytes`.
  void split_after(std::int64_t bound, std::int64_t bytes) {
    if (bytes <= bound) {
      longest = std::min(longest, bound);
    } else {
      shortest = std::max(shortest, bound + 1);
    }
  }

  std::int64_t shortest;
  std::int64_t longest;

 private:
  static int shift_of(std::int64_t bytes) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes - 1))) - 1 - kBits;
  }
};

}  // namespace icc::core
