#include "icc/transport/fast_path.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "icc/ops/copy.h"
#include "icc/transport/p2p/host_calls.h"
#include "icc/transport/shm/shm_transfer.h"

namespace icc::core {
namespace {

constexpr std::size_t kMostSteps = 16;  // In a round.
constexpr std::int64_t kMostBytes = 8 << 10;

bool fits_fast_path(const Step& step, const Route& route) {
  if (step.combines() && step.piece_count > 1) return false;
  if (step.action == Action::copy) return step.bytes <= kMostBytes;
  const bool is_shared = route.shares_memory_with(route.envelope(step, 0));
  const bool relays = step.action == Action::send && step.trails_end > 0;
  if (!is_shared && route.time_limit > 0) return false;  // See P2pTransfer::prepare.
  return step.bytes <= (is_shared ? route.node->eager_limit() : kMostBytes) &&
         step.piece_count <= 1 && step.segment == 0 && !relays;
}

}  // namespace

class FastPath::Run {
 public:
  Run(const Route& route, Operands& operands, std::int64_t scratch_bytes)
      : route_(route),
        operands_(operands),
        bases_{operands.buffers[0].base, operands.buffers[1].base,
               operands.scratch.reserve(scratch_bytes)} {}

  // Starts all of a round's steps, and then ends them in the order in which they trail.
  void round(const std::vector<BoundStep>& steps, Outstanding& outstanding) {
    std::size_t started = 0;
    try {
      for (const BoundStep& step : steps) start(*(current_ = &step), started++);
      std::size_t index = 0;
      for (const BoundStep& step : steps) end(*(current_ = &step), index++);
    } catch (...) {
      while (started-- > 0) {
        if (steps[started].action == Action::send) {
          outstanding.add_send(requests_[started], steps[started].envelope.peer);
        } else {
          outstanding.add_receive(requests_[started]);
        }
      }
      throw;
    }
  }

  // One half of a packet's or a copy's step, unless it would have to wait.
  bool try_start(const BoundStep& step) const {
    if (step.action == Action::copy) copy(step);
    return step.action != Action::send || try_post(step);
  }
  bool try_end(const BoundStep& step) const {
    return step.action == Action::copy || step.action == Action::send || try_take(step);
  }

  int awaited() const { return current_->envelope.peer; }

 private:
  std::byte* at(Place place) const {
    return displaced(bases_[static_cast<int>(place.buffer)], place.offset);
  }
  std::byte* bounce(std::size_t index) const {
    return operands_.staging.reserve(kMostSteps * kMostBytes) + index * kMostBytes;
  }
  int tag(const BoundStep& step) const { return route_.tag(step, 0); }

  void start(const BoundStep& step, std::size_t index) {
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    const int bytes = static_cast<int>(step.bytes);
    const int peer = step.envelope.peer;
    if (step.action == Action::copy) {
      copy(step);
    } else if (step.is_eager) {
      if (step.action == Action::send) until_done([&] { return try_post(step); });
    } else if (step.action == Action::send) {
      check_host(
          PMPI_Isend(at(step.from), bytes, MPI_BYTE, peer, tag(step), route_.comm, &request));
    } else {
      std::byte* const landing = step.bounces ? bounce(index) : at(step.to);
      check_host(PMPI_Irecv(landing, bytes, MPI_BYTE, peer, tag(step), route_.comm, &request));
    }
  }

  void end(const BoundStep& step, std::size_t index) {
    if (step.action == Action::copy) return;
    if (step.action == Action::send) {
      if (!step.is_eager) host_wait(requests_[index], Waiter(&route_));
    } else if (step.is_eager) {
      until_done([&] { return try_take(step); });
    } else {
      MPI_Status status;
      host_wait(requests_[index], Waiter(&route_), &status);
      check_length(status, static_cast<int>(step.bytes));
      if (step.bounces) deliver(step, bounce(index));
    }
  }

  template <typename Attempt>
  void until_done(Attempt attempt) const {
    for (Waiter waiter(&route_); !attempt();) waiter.idle();
  }

  void copy(const BoundStep& step) const {
    if (step.combines()) return deliver(step, at({Buffer::scratch, step.operand}));
    copy_bytes(at(step.to), at(step.from), step.bytes);
  }

  bool try_post(const BoundStep& step) const {
    const std::scoped_lock lock(route_.node->mutex());
    RingWriter& writer = route_.node->writer(step.envelope.local_rank);
    const std::int64_t bytes = step.bytes;
    if (!writer.has_room_for(bytes)) {
      // The local peer may be stuck in the same way.
      route_.node->reader(step.envelope.local_rank).queue_all_unexpected();
      return false;
    }
    writer.post(tag(step), false, bytes,
                [&](std::byte* body) { copy_bytes(body, at(step.from), bytes); });
    return true;
  }

  bool try_take(const BoundStep& step) const {
    Envelope envelope = step.envelope;
    envelope.tag = tag(step);
    return take_packet(*route_.node, envelope, step, operands_,
                       [&](const Packet& packet) { deliver(step, packet.body.data()); });
  }

  void deliver(const BoundStep& step, const std::byte* theirs) const {
    if (step.action != Action::receive) {
      combine(operands_.reduction, step, at(step.from), theirs, at(step.to), step.bytes);
    } else {
      copy_bytes(at(step.to), theirs, step.bytes);
    }
  }

  const Route& route_;
  Operands& operands_;
  std::array<std::byte*, 3> bases_;
  const BoundStep* current_ = nullptr;
  std::array<MPI_Request, kMostSteps> requests_;
};

std::optional<FastPath> FastPath::from(const CallPlan& plan, const Route& route) {
  const Schedule& schedule = plan.schedules.front();
  // In a simulation bookkeeping is free, and waiting for any message beats waiting for each in
  // turn.
  if (kSimulated || plan.schedules.size() > 1 || schedule.repeats > 1 || schedule.lanes.size() > 1)
    return {};
  FastPath fast_path;
  fast_path.scratch_bytes_ = schedule.scratch_bytes;
  if (!fast_path.add_rounds(schedule.lanes.front(), route)) return {};
  if (schedule.epilogue && !fast_path.add_rounds(*schedule.epilogue, route)) return {};
  return fast_path;
}

bool FastPath::add_rounds(const Lane& lane, const Route& route) {
  for (int round = 0; round < lane.rounds(); ++round) {
    std::vector<BoundStep>& steps = rounds_.emplace_back();
    for (Step step : lane.round(round)) {
      if (!fits_fast_path(step, route)) return false;
      const Envelope envelope = route.envelope(step, 0);
      const bool bounces = step.action == Action::reduce || step.trails_end > 0;
      needs_host_ |= step.action != Action::copy && !route.shares_memory_with(envelope);
      constexpr std::array<Piece, 1> kSignal{};
      for (const Piece& piece : step.piece_count > 0 ? lane.pieces_of(step) : kSignal) {
        step.bytes = piece.length;
        steps.push_back(
            {step, envelope, piece.from, piece.to, route.shares_memory_with(envelope), bounces});
      }
    }
    if (steps.size() > kMostSteps) return false;
  }
  return true;
}

void FastPath::run(const Route& route, Operands& operands, Outstanding& outstanding) const {
  Run run(route, operands, scratch_bytes_);
  auto round = rounds_.begin();
  try {
    for (; round != rounds_.end(); ++round) run.round(*round, outstanding);
  } catch (Stall& stall) {
    describe(stall, round - rounds_.begin(), run.awaited());
    throw;
  }
}

bool FastPath::advance(const Route& route, Operands& operands, Position& position) const {
  const Run run(route, operands, scratch_bytes_);
  bool moved = false;
  for (; position.round < rounds_.size(); position = {position.round + 1, 0}) {
    const std::vector<BoundStep>& steps = rounds_[position.round];
    for (std::size_t& half = position.half; half < 2 * steps.size(); ++half, moved = true) {
      const bool starts = half < steps.size();
      if (!(starts ? run.try_start(steps[half]) : run.try_end(steps[half - steps.size()])))
        return moved;
    }
  }
  return true;
}

void FastPath::describe(Stall& stall, Position position) const {
  const std::vector<BoundStep>& steps = rounds_[position.round];
  describe(stall, position.round, steps[position.half % steps.size()].envelope.peer);
}

void FastPath::describe(Stall& stall, std::size_t round, int awaited) const {
  stall.step = static_cast<int>(round) + 1;
  stall.steps = static_cast<int>(rounds_.size());
  stall.awaited = {awaited};
}

}  // namespace icc::core
