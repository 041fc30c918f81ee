#include "icc/transport/fast_path.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "icc/ops/copy.h"
#include "icc/transport/host.h"
#include "icc/transport/shm/shm_transfer.h"

namespace icc::core {
namespace {

constexpr std::size_t kMostErrands = 16;  // In a round.
constexpr std::int64_t kMostBytes = 8 << 10;

bool is_brief(const Step& step, const Route& route) {
  if (step.action == Action::copy) return step.bytes <= kMostBytes;
  const bool is_shared = route.shares_memory_with(route.envelope(step, 0));
  const bool relays = step.action == Action::send && step.trails_end > 0;
  if (!is_shared && has_time_limit()) return false;  // See HostTransfer::prepare.
  return step.bytes <= (is_shared ? route.node->longest_letter() : kMostBytes) &&
         step.piece_count <= 1 && step.segment == 0 && !relays;
}

}  // namespace

class BriefPlan::Run {
 public:
  Run(const Route& route, Operands& operands, std::int64_t scratch_bytes)
      : route_(route),
        operands_(operands),
        bases_{operands.buffers[0].base, operands.buffers[1].base,
               operands.scratch.reserve(scratch_bytes)} {}

  // Starts all of a round's errands, and then ends them in the order in which they trail.
  void round(const std::vector<Errand>& errands, Outstanding& outstanding) {
    std::size_t started = 0;
    try {
      for (const Errand& errand : errands) start(*(current_ = &errand), started++);
      std::size_t index = 0;
      for (const Errand& errand : errands) end(*(current_ = &errand), index++);
    } catch (...) {
      while (started-- > 0) {
        if (errands[started].step.action == Action::send) {
          outstanding.add_send(requests_[started], errands[started].envelope.peer);
        } else {
          outstanding.add_receive(requests_[started]);
        }
      }
      throw;
    }
  }

  // One half of a letter's or a copy's errand, unless it would have to wait.
  bool try_start(const Errand& errand) const {
    if (errand.step.action == Action::copy) copy(errand);
    return errand.step.action != Action::send || try_post(errand);
  }
  bool try_end(const Errand& errand) const {
    return errand.step.action == Action::copy || errand.step.action == Action::send ||
           try_take(errand);
  }

  int awaited() const { return current_->envelope.peer; }

 private:
  std::byte* at(Place place) const {
    return displaced(bases_[static_cast<int>(place.buffer)], place.offset);
  }
  std::byte* bounce(std::size_t index) const {
    return operands_.staging.reserve(kMostErrands * kMostBytes) + index * kMostBytes;
  }
  int tag(const Errand& errand) const { return route_.tag(errand.step, 0); }

  void start(const Errand& errand, std::size_t index) {
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    const int bytes = static_cast<int>(errand.step.bytes);
    const int peer = errand.envelope.peer;
    if (errand.step.action == Action::copy) {
      copy(errand);
    } else if (errand.is_letter) {
      if (errand.step.action == Action::send) until_done([&] { return try_post(errand); });
    } else if (errand.step.action == Action::send) {
      check_host(
          PMPI_Isend(at(errand.from), bytes, MPI_BYTE, peer, tag(errand), route_.comm, &request));
    } else {
      std::byte* const landing = errand.bounces ? bounce(index) : at(errand.to);
      check_host(PMPI_Irecv(landing, bytes, MPI_BYTE, peer, tag(errand), route_.comm, &request));
    }
  }

  void end(const Errand& errand, std::size_t index) {
    if (errand.step.action == Action::copy) return;
    if (errand.step.action == Action::send) {
      if (!errand.is_letter) host_wait(requests_[index], MPI_STATUS_IGNORE, &route_);
    } else if (errand.is_letter) {
      until_done([&] { return try_take(errand); });
    } else {
      MPI_Status status;
      host_wait(requests_[index], &status, &route_);
      check_length(status, static_cast<int>(errand.step.bytes));
      if (errand.bounces) deliver(errand, bounce(index));
    }
  }

  template <typename Attempt>
  void until_done(Attempt attempt) const {
    for (Patience patience(&route_); !attempt();) patience.idle();
  }

  void copy(const Errand& errand) const {
    copy_bytes(at(errand.to), at(errand.from), errand.step.bytes);
  }

  bool try_post(const Errand& errand) const {
    const std::scoped_lock lock(route_.node->mutex());
    Outbox& outbox = route_.node->outbox(errand.envelope.neighbour);
    const std::int64_t bytes = errand.step.bytes;
    if (!outbox.has_room_for(bytes)) {
      // The neighbour may be stuck in the same way.
      route_.node->inbox(errand.envelope.neighbour).set_all_aside();
      return false;
    }
    outbox.post(tag(errand), false, bytes,
                [&](std::byte* body) { copy_bytes(body, at(errand.from), bytes); });
    return true;
  }

  bool try_take(const Errand& errand) const {
    Envelope envelope = errand.envelope;
    envelope.tag = tag(errand);
    return take_letter(*route_.node, envelope, errand.step, operands_,
                       [&](const Letter& letter) { deliver(errand, letter.body.data()); });
  }

  void deliver(const Errand& errand, const std::byte* theirs) const {
    if (errand.step.action == Action::reduce) {
      combine(operands_.reduction, errand.step, at(errand.from), theirs, at(errand.to),
              errand.step.bytes);
    } else {
      copy_bytes(at(errand.to), theirs, errand.step.bytes);
    }
  }

  const Route& route_;
  Operands& operands_;
  std::array<std::byte*, 3> bases_;
  const Errand* current_ = nullptr;
  std::array<MPI_Request, kMostErrands> requests_;
};

std::optional<BriefPlan> BriefPlan::from(const Plan& plan, const Route& route) {
  const Schedule& schedule = plan.schedules.front();
  // In a simulation bookkeeping is free, and waiting for any message beats waiting for each in
  // turn.
  if (kSimulated || plan.schedules.size() > 1 || schedule.repeats > 1 || schedule.lanes.size() > 1)
    return {};
  BriefPlan brief;
  brief.scratch_bytes_ = schedule.scratch_bytes;
  if (!brief.add_rounds(schedule.lanes.front(), route)) return {};
  if (schedule.epilogue && !brief.add_rounds(*schedule.epilogue, route)) return {};
  return brief;
}

bool BriefPlan::add_rounds(const Lane& lane, const Route& route) {
  for (int round = 0; round < lane.rounds(); ++round) {
    std::vector<Errand>& errands = rounds_.emplace_back();
    for (Step step : lane.round(round)) {
      if (!is_brief(step, route)) return false;
      const Envelope envelope = route.envelope(step, 0);
      const bool bounces = step.action == Action::reduce || step.trails_end > 0;
      needs_host_ |= step.action != Action::copy && !route.shares_memory_with(envelope);
      constexpr std::array<Piece, 1> kSignal{};
      for (const Piece& piece : step.piece_count > 0 ? lane.pieces_of(step) : kSignal) {
        step.bytes = piece.length;
        errands.push_back(
            {step, envelope, piece.from, piece.to, route.shares_memory_with(envelope), bounces});
      }
    }
    if (errands.size() > kMostErrands) return false;
  }
  return true;
}

void BriefPlan::run(const Route& route, Operands& operands, Outstanding& outstanding) const {
  Run run(route, operands, scratch_bytes_);
  auto round = rounds_.begin();
  try {
    for (; round != rounds_.end(); ++round) run.round(*round, outstanding);
  } catch (Stall& stall) {
    describe(stall, round - rounds_.begin(), run.awaited());
    throw;
  }
}

bool BriefPlan::advance(const Route& route, Operands& operands, Position& position) const {
  const Run run(route, operands, scratch_bytes_);
  bool moved = false;
  for (; position.round < rounds_.size(); position = {position.round + 1, 0}) {
    const std::vector<Errand>& errands = rounds_[position.round];
    for (std::size_t& half = position.half; half < 2 * errands.size(); ++half, moved = true) {
      const bool starts = half < errands.size();
      if (!(starts ? run.try_start(errands[half]) : run.try_end(errands[half - errands.size()])))
        return moved;
    }
  }
  return true;
}

void BriefPlan::describe(Stall& stall, Position position) const {
  const std::vector<Errand>& errands = rounds_[position.round];
  describe(stall, position.round, errands[position.half % errands.size()].envelope.peer);
}

void BriefPlan::describe(Stall& stall, std::size_t round, int awaited) const {
  stall.step = static_cast<int>(round) + 1;
  stall.steps = static_cast<int>(rounds_.size());
  stall.awaited = {awaited};
}

}  // namespace icc::core
