// A communicator's latest plans, keyed by everything that shaped them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "icc/runtime/call.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"
#include "icc/transport/fast_path.h"

namespace icc::core {

class CachedPlan {
 public:
  CachedPlan(const Shape& shape, std::int64_t threshold)
      : shape_(shape),
        threshold_(threshold),
        input_blocks_(shape.input_blocks.begin(), shape.input_blocks.end()),
        output_blocks_(shape.output_blocks.begin(), shape.output_blocks.end()) {
    shape_.input_blocks = input_blocks_;
    shape_.output_blocks = output_blocks_;
  }
  CachedPlan(const CachedPlan&) = delete;
  CachedPlan& operator=(const CachedPlan&) = delete;

  bool serves(const Shape& shape) const { return shape_ == shape; }
  bool serves(const Shape& shape, std::int64_t threshold) const {
    return shape_ == shape && threshold_ == threshold;
  }

  // Null unless the call can take the fast path.
  const FastPath* fast_path_for(const Call& call) const {
    return fast_path && call.is_packed() ? &*fast_path : nullptr;
  }

  CallPlan plan;
  std::optional<FastPath> fast_path;
  double predicted_seconds = 0;
  std::int64_t bytes = 0;         // Of the whole vector, as far as this rank knows it.
  std::uint64_t fingerprint = 0;  // Equal on all ranks that make the same call.
  std::uint64_t balance = 0;      // Adds up to zero over the ranks if all that is sent is received.

 private:
  Shape shape_;
  std::int64_t threshold_;
  std::vector<Range> input_blocks_;
  std::vector<Range> output_blocks_;
};

class PlanCache {
 public:
  static constexpr std::size_t kCapacity = 64;

  // Builds a missing plan with `build()`. The reference lasts until the next look-up.
  template <typename Build>
  const std::shared_ptr<const CachedPlan>& find(const Shape& shape, std::int64_t threshold,
                                                Build build) {
    if (!plans_.empty() && plans_.front()->serves(shape, threshold)) return plans_.front();
    return search(shape, threshold, build);
  }

 private:
  template <typename Build>
  [[gnu::noinline]] const std::shared_ptr<const CachedPlan>& search(const Shape& shape,
                                                                    std::int64_t threshold,
                                                                    Build build) {
    auto found = std::ranges::find_if(
        plans_, [&](const auto& plan) { return plan->serves(shape, threshold); });
    if (found == plans_.end()) {
      if (plans_.size() == kCapacity) plans_.pop_back();
      plans_.push_back(build());
      found = plans_.end() - 1;
    }
    if (found != plans_.begin()) std::rotate(plans_.begin(), found, found + 1);
    return plans_.front();
  }

  std::vector<std::shared_ptr<const CachedPlan>> plans_;  // The most recently used first.
};

}  // namespace icc::core
