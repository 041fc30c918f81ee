// Shares the host's tags among communicators. Each rank picks the range on which it receives.
#pragma once

#include <utility>
#include <vector>

#include "icc/base/optional_mutex.h"

namespace icc::core {

// A range has this many tags for each call. Where calls have more lanes, it lasts for fewer calls.
inline constexpr int kFewestLanes = 4;

class TagSpace;

// The right to receive on one range of tags. Members of a communicator may have different ones.
class ContextId {
 public:
  static constexpr int kNone = -1;

  ContextId() = default;
  ContextId(TagSpace& space, int index) : space_(&space), index_(index) {}
  ContextId(ContextId&& other) noexcept { *this = std::move(other); }
  ContextId& operator=(ContextId&& other) noexcept {
    std::swap(space_, other.space_);
    std::swap(index_, other.index_);
    return *this;
  }
  ~ContextId();

  int index() const { return index_; }

  // Stray messages may carry these tags, so no later communicator shall have them.
  void retire() { space_ = nullptr; }

 private:
  TagSpace* space_ = nullptr;
  int index_ = kNone;
};

class TagSpace {
 public:
  explicit TagSpace(int highest_tag, bool is_threaded = true);

  // How many calls have tags of their own before a communicator must reuse them.
  int calls_per_range() const { return calls_per_range_; }
  // Where tags are plentiful, a range goes on with tags for this many calls on the communicator's
  // row, and then on its column. Otherwise it is 0.
  int calls_per_line() const { return calls_per_line_; }
  int tags_per_range() const { return first_tag(1); }
  int ranges() const { return ranges_; }
  int first_tag(int range) const;

  ContextId reserve();  // Its index is kNone if all are taken.

 private:
  friend class ContextId;
  void release(int range) noexcept;

  int calls_per_range_;
  int calls_per_line_;
  int ranges_;
  OptionalMutex mutex_;
  int unused_ = 0;
  std::vector<int> released_;
};

}  // namespace icc::core
