#include "icc/transport/execution.h"

#include <algorithm>
#include <utility>

#include "icc/transport/p2p/host_calls.h"

namespace icc::core {

void Execution::start(const CallPlan& plan, const Route& route) {
  std::int64_t scratch_bytes = 0;
  for (const Schedule& schedule : plan.schedules) {
    scratch_bytes = std::max(scratch_bytes, schedule.scratch_bytes);
  }
  route_ = route;
  operands_.buffers[static_cast<int>(Buffer::scratch)] = operands_.scratch.reserve(scratch_bytes);
  schedule_ = plan.schedules.data();
  end_ = schedule_ + plan.schedules.size();
  repeat_ = 0;
  start_schedule();
}

void Execution::start_schedule() {
  const std::int64_t shift = repeat_ * schedule_->stride;
  operands_.shifts = {shift, shift, 0};
  is_in_epilogue_ = false;
  start_lanes(schedule_->lanes);
}

void Execution::start_lanes(std::span<const Lane> lanes) {
  lanes_ = static_cast<int>(lanes.size());
  for (int index = 0; index < lanes_; ++index) {
    Runner& runner = runners_[index];
    runner.lane = &lanes[index];
    runner.next_round = runner.unfinished = 0;
    runner.round = {};
  }
}

void Execution::next_schedule() {
  if (schedule_->epilogue && !std::exchange(is_in_epilogue_, true)) {
    return start_lanes({&*schedule_->epilogue, 1});
  }
  if (++repeat_ == schedule_->repeats) {
    repeat_ = 0;
    ++schedule_;
  }
  if (!finished()) start_schedule();
}

void Execution::start_round(Runner& runner, int lane_index) {
  const std::span<const Step> steps = runner.lane->round(runner.next_round++);
  runner.round = {};
  if (runner.transfers.size() < steps.size()) runner.transfers.resize(steps.size());
  std::int64_t bounce_bytes = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Payload payload(steps[index], runner.lane->pieces_of(steps[index]), operands_);
    runner.transfers[index].prepare(payload, route_, lane_index, bounce_bytes);
  }
  runner.round = {runner.transfers.data(), steps.size()};
  std::byte* const bounce = runner.bounce.reserve(bounce_bytes);

  // Receives first, so that no message finds its receiver unprepared.
  for (const bool receiving : {true, false}) {
    for (Transfer& transfer : runner.round) {
      const Action action = transfer.step().action;
      if ((action == Action::receive || action == Action::reduce) == receiving)
        transfer.start(bounce);
    }
  }
  runner.unfinished = static_cast<int>(steps.size());
  for (const Transfer& transfer : runner.round) runner.unfinished -= transfer.finished() ? 1 : 0;
}

bool Execution::advance_round(Runner& runner) const {
  bool moved = false;
  for (Transfer& transfer : runner.round) {
    if (transfer.finished()) continue;
    const Step& step = transfer.step();
    std::int64_t limit = step.bytes;
    for (int leader = step.trails_begin; leader < step.trails_end; ++leader) {
      limit = std::min(limit, runner.round[leader].done());
    }
    moved |= transfer.advance(limit, idle_);
    if (transfer.finished()) --runner.unfinished;
  }
  return moved;
}

bool Execution::advance() {
  bool moved = false;
  bool running = false;
  for (int index = 0; index < lanes_; ++index) {
    Runner& runner = runners_[index];
    if (runner.unfinished > 0) moved |= advance_round(runner);
    while (runner.unfinished == 0 && runner.next_round < runner.lane->rounds()) {
      start_round(runner, index);
      moved = true;
    }
    running |= runner.unfinished > 0;
  }
  if (!running) next_schedule();
  idle_ = running && !moved;
  return !idle_;
}

void Execution::run() {
  Waiter waiter(&route_);
  while (!finished()) {
    if (advance()) {
      waiter.reset();
    } else if constexpr (kSimulated) {
      sleep_until_a_request_completes();
    } else {
      wait(waiter);
    }
  }
}

template <typename Visit>
void Execution::for_each_unfinished(Visit visit) {
  for (Runner& runner : std::span(runners_).first(lanes_)) {
    for (Transfer& transfer : runner.round) {
      if (!transfer.finished()) visit(transfer);
    }
  }
}

void Execution::wait(Waiter& waiter) {
  try {
    waiter.idle();
  } catch (Stall& stall) {
    describe(stall);
    throw;
  }
}

void Execution::describe(Stall& stall) {
  for (const Runner& runner : std::span(runners_).first(lanes_)) {
    if (runner.unfinished == 0) continue;
    stall.step = runner.next_round;
    stall.steps = runner.lane->rounds();
  }
  for_each_unfinished([&](const Transfer& transfer) {
    stall.awaited.push_back(route_.addresses[transfer.step().peer].world_rank);
  });
}

void Execution::sleep_until_a_request_completes() {
  std::vector<MPI_Request> requests;
  std::vector<P2pTransfer*> owners;
  for_each_unfinished([&](Transfer& transfer) {
    P2pTransfer& message = transfer.p2p();
    requests.insert(requests.end(), message.requests().begin(), message.requests().end());
    owners.push_back(&message);
  });
  int index = 0;
  MPI_Status status;
  check_host(PMPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, &status));
  owners.at(index / P2pTransfer::kWindow)->completed(index % P2pTransfer::kWindow, status);
}

void Execution::abandon() {
  for_each_unfinished([&](Transfer& transfer) { is_reusable_ &= !transfer.abandon(outstanding_); });
  schedule_ = end_;
}

}  // namespace icc::core
