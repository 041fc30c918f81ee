#include "icc/runtime/tags.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <new>

namespace icc::core {
namespace {

constexpr int kFewestCalls = 4;
constexpr int kMostCalls = 256;
constexpr int kCallsPerLine = 64;
constexpr int kRangesWanted = 1 << 17;

}  // namespace

ContextId::~ContextId() {
  if (space_ != nullptr) space_->release(index_);
}

TagSpace::TagSpace(int highest_tag, bool is_threaded) : mutex_(is_threaded) {
  const std::int64_t calls = (std::int64_t{highest_tag} + 1) / kFewestLanes;
  calls_per_range_ =
      static_cast<int>(std::clamp<std::int64_t>(calls / kRangesWanted, kFewestCalls, kMostCalls));
  calls_per_line_ = calls / kRangesWanted >= kMostCalls + 2 * kCallsPerLine ? kCallsPerLine : 0;
  ranges_ = static_cast<int>(calls / (calls_per_range_ + 2 * calls_per_line_));
}

int TagSpace::first_tag(int range) const {
  return range * (calls_per_range_ + 2 * calls_per_line_) * kFewestLanes;
}

ContextId TagSpace::reserve() {
  const std::scoped_lock lock(mutex_);
  if (released_.empty()) return unused_ < ranges_ ? ContextId(*this, unused_++) : ContextId();
  const int range = released_.back();
  released_.pop_back();
  return {*this, range};
}

void TagSpace::release(int range) noexcept {
  const std::scoped_lock lock(mutex_);
  try {
    released_.push_back(range);
  } catch (const std::bad_alloc&) {
    return;  // One range fewer does no harm.
  }
}

}  // namespace icc::core
