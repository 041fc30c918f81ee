#include "icc/transport/execution.h"

#include <algorithm>
#include <utility>

#include "icc/transport/p2p/host_calls.h"

namespace icc::core {

void Execution::reserve_scratch() {
  operands_.buffers[static_cast<int>(Buffer::scratch)] =
      operands_.scratch.reserve(binding_.scratch_bytes());
}

void Execution::start_lanes(std::span<const Lane> lanes) {
  is_in_epilogue_ = false;
  lanes_ = static_cast<int>(lanes.size());
  for (int index = 0; index < lanes_; ++index) {
    Runner& runner = runners_[index];
    runner.lane = &lanes[index];
    runner.next_round = runner.unfinished = 0;
    runner.round = {};
  }
}

void Execution::end_lanes() {
  if (schedule_->epilogue && !is_in_epilogue_) {
    start_lanes({&*schedule_->epilogue, 1});
    is_in_epilogue_ = true;
  } else if (binding_.is_last_chunk()) {
    schedule_ = nullptr;
  } else {
    binding_.next_chunk();
    reserve_scratch();
    start_lanes(schedule_->lanes);
  }
}

void Execution::start_round(Runner& runner, int lane_index) {
  runner.round = {};
  runner.bound.clear();
  binding_.bind(*runner.lane, runner.next_round++, runner.bound);
  const std::span<Step> steps = runner.bound.steps;
  // No step reads again what the last round stores.
  const bool is_last = runner.next_round == runner.lane->rounds();
  for (Step& step : steps) {
    step.bypasses_cache =
        !step.trailed && (is_last ? outgrows_cache_ : is_too_long_for_cache(step.length));
  }
  if (runner.transfers.size() < steps.size()) runner.transfers.resize(steps.size());
  std::int64_t bounce_bytes = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Payload payload(steps[index], runner.bound.pieces_of(steps[index]), operands_);
    runner.transfers[index].prepare(payload, route_, lane_index, bounce_bytes);
  }
  runner.round = {runner.transfers.data(), steps.size()};
  std::byte* const bounce = runner.bounce.reserve(bounce_bytes);
  share_fifos(runner);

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

void Execution::share_fifos(Runner& runner) {
  Transfer* writer = nullptr;
  for (Transfer& transfer : runner.round) {
    if (!transfer.step().fans_out) writer = nullptr;
    if (!transfer.is_long_local_send()) continue;
    if (runner.kept) {
      transfer.shm().pass_on(*runner.kept);
      runner.kept.reset();
    } else if (writer == nullptr || !writer->take_over(transfer)) {
      writer = &transfer;
    }
  }
}

bool Execution::advance_round(Runner& runner) const {
  bool moved = false;
  for (Transfer& transfer : runner.round) {
    if (transfer.finished()) continue;
    const Step& step = transfer.step();
    std::int64_t limit = step.length;
    for (int leader = step.trails_begin; leader < step.trails_end; ++leader) {
      limit = std::min(limit, runner.round[leader].done());
    }
    moved |= transfer.advance(limit, idle_);
    if (!transfer.finished()) continue;
    --runner.unfinished;
    if (step.relays_to >= 0) runner.kept = transfer.kept();
  }
  return moved;
}

bool Execution::advance_lanes() {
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
  if (!running) end_lanes();
  idle_ = running && !moved;
  return !idle_;
}

void Execution::wait_for_end() {
  try {
    for (Waiter waiter(&route_); !finished();) {
      if (advance()) {
        waiter.reset();
      } else if constexpr (kSimulated) {
        sleep_until_a_request_completes();
      } else {
        waiter.idle();
      }
    }
  } catch (Stall& stall) {
    describe(stall);
    throw;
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

void Execution::describe(Stall& stall) {
  if (way_ != Way::lanes) return fast_path_.describe(stall);
  for (const Runner& runner : std::span(runners_).first(lanes_)) {
    if (runner.unfinished == 0) continue;
    stall.round = runner.next_round;
    stall.rounds = runner.lane->rounds();
  }
  // A sender that has begun may only be waiting for another of its readers.
  std::vector<int> begun;
  for_each_unfinished([&](const Transfer& transfer) {
    transfer.list_awaited(route_, transfer.has_heard_from_sender() ? begun : stall.awaited);
  });
  if (stall.awaited.empty()) stall.awaited = std::move(begun);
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
  for (Runner& runner : runners_) {
    if (const auto kept = std::exchange(runner.kept, {}))
      route_.node->fifo(kept->owner, kept->fifo).give_up();
  }
  schedule_ = nullptr;
  way_ = Way::lanes;
}

}  // namespace icc::core
