// A fast path for plans of a few short messages, where the bookkeeping of lanes and segments would
// cost as much as the messages do. Both send the same messages, so one rank may take it and another
// not.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/base/arena.h"
#include "icc/schedule/binding.h"
#include "icc/schedule/schedule.h"
#include "icc/transport/operands.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/route.h"
#include "icc/transport/stall.h"

namespace icc::core {

// What it needs to know of a plan, which is the same on any route with the same members.
struct FastPlan {
  // It points into `plan`.
  static FastPlan of(const CallPlan& plan, const Shape& shape, const Route& route);

  // Which calls can take it.
  std::int64_t longest_leaf = -1;
  bool needs_host = false;  // Then only those that block, and whose buffers are packed.

  // Otherwise, all that is to do: each round's sends and copies, and then its receives.
  struct Entry {
    const Step* step;
    Piece piece;  // Empty for a signal.
    int round;
  };
  std::vector<Entry> sequence{};
};

class FastPath {
 public:
  FastPath(const Route& route, const Binding& binding, Operands& operands)
      : route_(route), binding_(binding), operands_(operands) {}

  void start(const Schedule& schedule, const FastPlan& plan) {
    schedule_ = &schedule;
    next_ = plan.sequence.data();
    end_ = next_ + plan.sequence.size();
  }

  // Unless it needs the host. Does what it can without waiting, and returns whether there was
  // anything.
  bool advance();
  bool finished() const { return schedule_ == nullptr; }

  // It blocks, with no time limit. If it fails, it leaves its messages in `outstanding`.
  void run_with_host(Outstanding& outstanding);

  void describe(Stall& stall) const;  // Unless it needs the host, as it then has no time limit.

 private:
  class HostRound;

  const Lane& lane() const { return schedule_->lanes.front(); }
  Piece bind(const Piece& piece) const;

  // These take a piece that is not bound. The first two do nothing if they would have to wait.
  bool try_send(const Step& step, const Piece& unbound) const;
  bool try_receive(const Step& step, const Piece& unbound) const;
  void copy(const Step& step, const Piece& unbound) const;

  void run_epilogue();
  void finish();

  const Route& route_;
  const Binding& binding_;
  Operands& operands_;
  const Schedule* schedule_ = nullptr;
  const FastPlan::Entry* next_ = nullptr;
  const FastPlan::Entry* end_ = nullptr;
  Arena bounce_;
  Lane epilogue_;
};

}  // namespace icc::core
