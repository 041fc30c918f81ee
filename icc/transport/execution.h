// Runs one call: binds and starts each lane's rounds in turn, and moves their steps along.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "icc/base/arena.h"
#include "icc/schedule/binding.h"
#include "icc/schedule/schedule.h"
#include "icc/transport/fast_path.h"
#include "icc/transport/outstanding.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"
#include "icc/transport/stall.h"
#include "icc/transport/transfer.h"
#include "icc/transport/waiter.h"

namespace icc::core {

// It keeps its memory from one call to the next.
class Execution {
 public:
  // Whether the caller goes on to run(), or to advance().
  enum class Mode : bool { blocking, pending };

  // Before start().
  Route& route() { return route_; }
  void set_operands(Memory input, Memory output, const Reduction& reduction) {
    operands_.buffers[0] = input;
    operands_.buffers[1] = output;
    operands_.reduction = reduction;
  }

  // The plans and the shape must outlive the run.
  void start(const CallPlan& plan, const FastPlan& fast, const Shape& shape, Mode mode) {
    schedule_ = &plan.schedule;
    binding_.start(plan, shape);
    if (plan.schedule.scratch > 0) reserve_scratch();
    if (binding_.longest_leaf() <= fast.longest_leaf && binding_.is_last_chunk() &&
        (!fast.needs_host || (mode == Mode::blocking && operands_.is_packed()))) {
      way_ = fast.needs_host ? Way::fast_with_host : Way::fast;
      fast_path_.start(plan.schedule, fast);
    } else {
      way_ = Way::lanes;
      outgrows_cache_ = is_too_long_for_cache(known_bytes(shape, plan.ranks));
      start_lanes(plan.schedule.lanes);
    }
  }

  // Does what can be done without waiting, and returns whether there was anything.
  bool advance() { return way_ == Way::lanes ? advance_lanes() : fast_path_.advance(); }
  bool finished() const {
    return way_ == Way::lanes ? schedule_ == nullptr : fast_path_.finished();
  }

  // To the end.
  void run() {
    if (way_ == Way::fast_with_host) return fast_path_.run_with_host(outstanding_);
    if (way_ != Way::fast || !fast_path_.advance() || !fast_path_.finished()) wait_for_end();
  }

  void describe(Stall& stall);  // Says how far it has come, and whom it awaits.

  // After a failure. The call's buffers are in use until nothing is outstanding.
  void abandon();
  Outstanding& outstanding() { return outstanding_; }
  bool is_reusable() const { return is_reusable_; }  // Or else the host may hold its memory.

 private:
  enum class Way : std::uint8_t { lanes, fast, fast_with_host };

  struct Runner {
    const Lane* lane = nullptr;
    Lane bound;  // The current round.
    int next_round = 0;
    int unfinished = 0;
    std::span<Transfer> round;
    std::vector<Transfer> transfers;
    Arena bounce;
    std::optional<RendezvousRequest> kept;  // By a relay, for the next round.
  };

  void reserve_scratch();
  void start_lanes(std::span<const Lane> lanes);
  void end_lanes();
  bool advance_lanes();
  void start_round(Runner& runner, int lane_index);
  static void share_fifos(Runner& runner);
  bool advance_round(Runner& runner) const;
  void wait_for_end();
  void sleep_until_a_request_completes();

  template <typename Visit>
  void for_each_unfinished(Visit visit);

  Route route_{};
  Operands operands_{};
  Binding binding_;
  FastPath fast_path_{route_, binding_, operands_};
  const Schedule* schedule_ = nullptr;
  Way way_ = Way::lanes;
  int lanes_ = 0;
  bool is_in_epilogue_ = false;
  bool outgrows_cache_ = false;
  bool idle_ = false;  // Whether the latest advance found nothing to do.
  std::array<Runner, kMaxLanes> runners_;
  Outstanding outstanding_;
  bool is_reusable_ = true;
};

}  // namespace icc::core
