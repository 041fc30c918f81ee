// A set of bytes, kept as disjoint ranges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

#include "icc/schedule/range.h"

namespace icc::core {

class RangeSet {
 public:
  void insert(Range range) {
    if (range.length == 0) return;
    auto merged = ends_.upper_bound(range.offset);
    if (merged != ends_.begin() && std::prev(merged)->second >= range.offset) {
      --merged;
    } else {
      merged = ends_.emplace_hint(merged, range.offset, range.end());
    }
    merged->second = std::max(merged->second, range.end());
    auto next = std::next(merged);
    for (; next != ends_.end() && next->first <= merged->second; next = ends_.erase(next)) {
      merged->second = std::max(merged->second, next->second);
    }
  }

  // Cuts `range` at the set's borders, and calls visit(part, is_in_set) on the parts in order.
  template <typename Visit>
  void split(Range range, Visit visit) const {
    auto next = ends_.upper_bound(range.offset);
    if (next != ends_.begin() && std::prev(next)->second > range.offset) --next;
    for (std::int64_t at = range.offset; at < range.end();) {
      const bool inside = next != ends_.end() && next->first <= at;
      std::int64_t border = range.end();
      if (next != ends_.end()) border = std::min(border, inside ? next->second : next->first);
      visit(Range{at, border - at}, inside);
      if (inside) ++next;
      at = border;
    }
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& [offset, end] : ends_) visit(Range{offset, end - offset});
  }

 private:
  std::map<std::int64_t, std::int64_t> ends_;  // By offset.
};

}  // namespace icc::core
