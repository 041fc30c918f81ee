// One rank's record of a communicator's calls. The ranks' shares add up to zero if all made the
// same calls with sizes that match. Every message has then been received, since the plans are
// proved.
#pragma once

#include <cstdint>

#include "icc/base/hash.h"
#include "icc/runtime/plan_cache.h"
#include "icc/schedule/shape.h"

namespace icc::core {

class Checksum {
 public:
  [[gnu::always_inline]] void add(const CachedPlan& plan, const Shape& shape) {
    if (plan.cuts_blocks) history_ = scramble(history_, shape.element_size);
    if (has_uneven_blocks(shape.collective)) return add_uneven(plan, shape);
    history_ = scramble(history_, plan.fingerprint + shape.bytes);
  }

  void add_unmade_call() { history_ = scramble(history_, 0); }

  // Only at the end, since point-to-point messages may be under way when an epoch ends.
  void add_messages(std::uint64_t balance) { balance_ += balance; }

  std::uint64_t share(int rank, int ranks) const {
    return share_of_common(history_, rank, ranks) + balance_;
  }

 private:
  void add_uneven(const CachedPlan& plan, const Shape& shape);

  std::uint64_t history_ = 0;  // Of what all ranks know.
  std::uint64_t balance_ =
      0;  // The sender of any other block adds its hash, and the receiver subtracts it.
};

}  // namespace icc::core
