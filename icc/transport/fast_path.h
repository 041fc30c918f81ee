// A fast path for plans of a few short messages, where the bookkeeping of lanes and segments would
// cost as much as the messages do. Both send the same messages, so one rank may take it and another
// not.
#pragma once

#include <cstdint>

#include "icc/base/arena.h"
#include "icc/schedule/binding.h"
#include "icc/schedule/schedule.h"
#include "icc/transport/operands.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/route.h"
#include "icc/transport/stall.h"

namespace icc::core {

// Which calls of a plan can take it. They are the same on any route with the same members.
struct FastLimits {
  static FastLimits of(const CallPlan& plan, const Shape& shape, const Route& route);

  std::int64_t longest_leaf = -1;
  bool needs_host = false;  // Then only those that block, and whose buffers are packed.
};

class FastPath {
 public:
  FastPath(const Route& route, const Binding& binding, Operands& operands)
      : route_(route), binding_(binding), operands_(operands) {}

  void start(const Schedule& schedule) {
    schedule_ = &schedule;
    lane_ = schedule.lanes.data();
    round_ = half_ = 0;
  }

  // Unless it needs the host. Does what it can without waiting, and returns whether there was
  // anything.
  bool advance();
  bool finished() const { return schedule_ == nullptr; }

  // It blocks, with no time limit. If it fails, it leaves its messages in `outstanding`.
  void run_with_host(Outstanding& outstanding);

  void describe(Stall& stall) const;

 private:
  class HostRound;

  const Lane& lane() const { return *lane_; }
  Piece message_of(const Step& step) const;

  // One half of a packet's or a copy's step, unless it would have to wait.
  bool try_start(const Step& step) const;
  bool try_end(const Step& step) const;

  void copy(const Step& step) const;
  void run_epilogue();
  void finish();

  const Route& route_;
  const Binding& binding_;
  Operands& operands_;
  const Schedule* schedule_ = nullptr;
  const Lane* lane_ = nullptr;
  int round_ = 0;
  int half_ = 0;  // Counts the starts of the round's steps, and then their ends.
  Arena bounce_;
  Lane epilogue_;
};

}  // namespace icc::core
