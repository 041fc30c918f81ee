// Runs one plan: starts each lane's rounds in turn, and moves their steps along.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "icc/base/arena.h"
#include "icc/schedule/schedule.h"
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
  void bind(Memory input, Memory output, const Reduction& reduction) {
    operands_.buffers = {input, output, {}};
    operands_.reduction = reduction;
  }
  Operands& operands() { return operands_; }

  void start(const CallPlan& plan, const Route& route);  // The plan must outlive the run.

  // Does what can be done without waiting, and returns whether there was anything.
  bool advance();
  bool finished() const { return schedule_ == end_; }

  void run();  // To the end.

  void describe(Stall& stall);  // Says how far it has come, and whom it awaits.

  // After a failure. The call's buffers are in use until nothing is outstanding.
  void abandon();
  Outstanding& outstanding() { return outstanding_; }
  bool is_reusable() const { return is_reusable_; }  // Or else the host may hold its memory.

 private:
  struct Runner {
    const Lane* lane = nullptr;
    int next_round = 0;
    int unfinished = 0;
    std::span<Transfer> round;
    std::vector<Transfer> transfers;
    Arena bounce;
  };

  void start_schedule();
  void start_lanes(std::span<const Lane> lanes);
  void next_schedule();
  void start_round(Runner& runner, int lane_index);
  bool advance_round(Runner& runner) const;
  void wait(Waiter& waiter);
  void sleep_until_a_request_completes();

  template <typename Visit>
  void for_each_unfinished(Visit visit);

  Route route_{};
  Operands operands_{};
  const Schedule* schedule_ = nullptr;
  const Schedule* end_ = nullptr;
  std::int64_t repeat_ = 0;
  int lanes_ = 0;
  bool is_in_epilogue_ = false;
  bool idle_ = false;  // Whether the latest advance found nothing to do.
  std::array<Runner, kMaxLanes> runners_;
  Outstanding outstanding_;
  bool is_reusable_ = true;
};

}  // namespace icc::core
