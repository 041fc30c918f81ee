// A set of leaves, kept as disjoint ranges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

#include "icc/base/range.h"

namespace icc::core {

class RangeSet {
 public:
  RangeSet() = default;
  RangeSet(const RangeSet&) = delete;
  RangeSet& operator=(const RangeSet&) = delete;

  void insert(Range range) {
    if (range.length == 0) return;
    auto merged = first_after(range.offset);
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
    finger_ = next;
  }

  // Cuts `range` at the set's borders, and calls visit(part, is_in_set) on the parts in order.
  template <typename Visit>
  void split(Range range, Visit visit) {
    auto next = first_after(range.offset);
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
  using Ends = std::map<std::int64_t, std::int64_t>;  // By offset.

  // A list's ranges mostly ascend, so the answer is usually just past the last one. That keeps
  // planning linear in the number of ranks.
  Ends::iterator first_after(std::int64_t offset) {
    constexpr int kNearby = 8;
    if (finger_ == ends_.begin() || std::prev(finger_)->first <= offset) {
      for (int step = 0; step < kNearby; ++step, ++finger_) {
        if (finger_ == ends_.end() || finger_->first > offset) return finger_;
      }
    }
    return finger_ = ends_.upper_bound(offset);
  }

  Ends ends_;
  Ends::iterator finger_ = ends_.end();
};

}  // namespace icc::core
