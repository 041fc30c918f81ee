#include "icc/transport/execution.h"

#include <algorithm>

#include "icc/transport/host.h"

namespace icc::core {
namespace {

// A long local copy pauses this often to keep the round's messages moving.
constexpr std::int64_t kCopySliceBytes = 512 << 10;

}  // namespace

void Execution::start(const Plan& plan, const Route& route) {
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
  lanes_ = static_cast<int>(schedule_->lanes.size());
  for (int index = 0; index < lanes_; ++index) {
    Runner& runner = runners_[index];
    runner.lane = &schedule_->lanes[index];
    runner.next_round = runner.unfinished = 0;
    runner.round = {};
  }
}

void Execution::next_schedule() {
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
  runner.round = {runner.transfers.data(), steps.size()};
  runner.unfinished = static_cast<int>(steps.size());

  std::int64_t bounce_bytes = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    Transfer& transfer = runner.round[index];
    transfer.payload = {step, runner.lane->pieces_of(step), operands_};
    transfer.done = 0;
    transfer.finished = false;
    if (step.action == Action::copy) continue;
    const Envelope envelope = route_.envelope(step, lane_index);
    transfer.bounce_offset = bounce_bytes;
    bounce_bytes += Arena::aligned(transfer.message.prepare(transfer.payload, envelope));
  }
  std::byte* const bounce = runner.bounce.reserve(bounce_bytes);

  // Receives first, so that no message finds its receiver unprepared.
  for (const bool sends : {false, true}) {
    for (Transfer& transfer : runner.round) {
      const Step& step = transfer.payload.step();
      if (step.action == Action::copy || (step.action == Action::send) != sends) continue;
      transfer.message.attach(bounce + transfer.bounce_offset);
      transfer.message.post(step.trails_end > 0 ? 0 : step.bytes);
    }
  }
  // Copies come last in a round, but are best begun before anything is waited for.
  if (steps.back().action == Action::copy) advance_copy(runner.round.back());
}

bool Execution::advance_round(Runner& runner) {
  bool moved = false;
  for (Transfer& transfer : runner.round) {
    if (transfer.finished) continue;
    const Step& step = transfer.payload.step();
    if (step.action == Action::copy) {
      advance_copy(transfer);
      transfer.finished = transfer.done == step.bytes;
      moved = true;
    } else {
      std::int64_t limit = step.bytes;
      for (int leader = step.trails_begin; leader < step.trails_end; ++leader) {
        limit = std::min(limit, runner.round[leader].done);
      }
      if (!transfer.message.advance(limit)) continue;
      moved = true;
      transfer.done = transfer.message.done();
      transfer.finished = transfer.message.finished();
    }
    if (transfer.finished) --runner.unfinished;
  }
  return moved;
}

void Execution::advance_copy(Transfer& transfer) {
  const std::int64_t left = transfer.payload.step().bytes - transfer.done;
  const Range slice{transfer.done, std::min(left, kCopySliceBytes)};
  transfer.payload.copy(slice);
  transfer.done = slice.end();
}

bool Execution::advance() {
  bool moved = false;
  bool running = false;
  for (int index = 0; index < lanes_; ++index) {
    Runner& runner = runners_[index];
    if (runner.unfinished > 0) moved |= advance_round(runner);
    if (runner.unfinished == 0 && runner.next_round < runner.lane->rounds()) {
      start_round(runner, index);
      moved = true;
    }
    running |= runner.unfinished > 0;
  }
  if (!running) next_schedule();
  return moved || !running;
}

void Execution::run() {
  Patience patience;
  while (!finished()) {
    if (advance()) {
      patience.reset();
    } else if constexpr (kSimulated) {
      sleep_until_a_request_completes();
    } else {
      patience.idle();
    }
  }
}

template <typename Visit>
void Execution::for_each_message(Visit visit) {
  for (Runner& runner : std::span(runners_).first(lanes_)) {
    for (Transfer& transfer : runner.round) {
      if (!transfer.finished && transfer.payload.step().action != Action::copy) {
        visit(transfer.message);
      }
    }
  }
}

void Execution::sleep_until_a_request_completes() {
  std::vector<MPI_Request> requests;
  std::vector<HostTransfer*> owners;
  for_each_message([&](HostTransfer& message) {
    requests.insert(requests.end(), message.requests().begin(), message.requests().end());
    owners.push_back(&message);
  });
  int index = 0;
  MPI_Status status;
  check_host(PMPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, &status));
  owners.at(index / HostTransfer::kWindow)->completed(index % HostTransfer::kWindow, status);
}

void Execution::abandon() {
  for_each_message([](HostTransfer& message) { message.abandon(); });
  schedule_ = end_;
}

}  // namespace icc::core
