// A fast path for plans of a few short messages, where Execution's bookkeeping would cost as much
// as the messages do. Both send the same messages, so one rank may take it and another not.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "icc/schedule/schedule.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"
#include "icc/transport/stall.h"

namespace icc::core {

class FastPath {
 public:
  // None unless the plan is one lane, once, of short contiguous messages, with no pipeline. It
  // serves any route with the same members, whatever its tags.
  static std::optional<FastPath> from(const CallPlan& plan, const Route& route);

  // For packed buffers. It blocks. If it fails, it leaves its messages in `outstanding`.
  void run(const Route& route, Operands& operands, Outstanding& outstanding) const;

  // Unless it needs the host, it can also run bit by bit, as Execution does.
  struct Position {
    std::size_t round = 0;
    std::size_t half = 0;  // Counts the starts of the round's steps, and then their ends.
  };
  bool needs_host() const { return needs_host_; }
  bool advance(const Route& route, Operands& operands, Position& position) const;
  bool is_end(Position position) const { return position.round == rounds_.size(); }
  void describe(Stall& stall, Position position) const;

 private:
  // A step with everything looked up. A copy has one for each piece.
  struct BoundStep : Step {
    Envelope envelope;
    Place from;
    Place to;
    bool is_eager;
    bool bounces;
  };

  class Run;

  void describe(Stall& stall, std::size_t round, int awaited) const;

  bool add_rounds(const Lane& lane, const Route& route);

  std::vector<std::vector<BoundStep>> rounds_;
  std::int64_t scratch_bytes_ = 0;
  bool needs_host_ = false;
};

}  // namespace icc::core
