// Ranges of bytes or of leaves, and lists of them that travel as one message.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace icc::core {

struct Range {
  std::int64_t offset = 0;
  std::int64_t length = 0;

  std::int64_t end() const { return offset + length; }
  bool operator==(const Range&) const = default;
};

// From the first byte of any of them to the last.
inline Range hull_of(std::span<const Range> ranges) {
  Range hull;
  for (const Range range : ranges) {
    if (range.length == 0) continue;
    if (hull.length == 0) hull = range;
    const std::int64_t first = std::min(hull.offset, range.offset);
    hull = {first, std::max(hull.end(), range.end()) - first};
  }
  return hull;
}

// Part `index` of `parts` nearly equal ones, cut between elements.
inline Range even_part(Range whole, int index, int parts, std::int64_t element_size) {
  const std::int64_t elements = whole.length / element_size;
  const std::int64_t share = elements / parts;
  const std::int64_t longer = elements % parts;
  const std::int64_t first = share * index + std::min<std::int64_t>(index, longer);
  return {whole.offset + first * element_size, (share + (index < longer ? 1 : 0)) * element_size};
}

// Ranges in the order in which they travel. Neighbours merge, and a single range needs no heap.
class RangeList {
 public:
  RangeList() = default;
  RangeList(Range range) : only_(range) {}  // NOLINT(google-explicit-constructor)

  void append(Range range) {
    if (range.length == 0) return;
    Range& last = many_.empty() ? only_ : many_.back();
    if (last.length == 0) {
      last = range;
    } else if (last.end() == range.offset) {
      last.length += range.length;
    } else {
      if (many_.empty()) many_.push_back(only_);
      many_.push_back(range);
    }
  }

  void append(const RangeList& other) {
    for (const Range range : other.ranges()) append(range);
  }

  std::span<const Range> ranges() const {
    if (!many_.empty()) return many_;
    return {&only_, empty() ? 0U : 1U};
  }

  bool empty() const { return only_.length == 0; }

  std::int64_t length() const {
    std::int64_t total = 0;
    for (const Range range : ranges()) total += range.length;
    return total;
  }

  bool operator==(const RangeList& other) const {
    return std::ranges::equal(ranges(), other.ranges());
  }

 private:
  Range only_;
  std::vector<Range> many_;
};

// One list for each member of a line, by position.
using Blocks = std::vector<RangeList>;

// `count` blocks from `first` on, wrapping round at the end.
inline RangeList run_of(const Blocks& blocks, int first, int count) {
  RangeList run;
  for (int index = 0; index < count; ++index) run.append(blocks[(first + index) % blocks.size()]);
  return run;
}

}  // namespace icc::core
