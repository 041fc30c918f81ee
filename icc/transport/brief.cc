#include "icc/transport/brief.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "icc/transport/copy.h"
#include "icc/transport/host.h"
#include "icc/transport/shared/shared_transfer.h"
#include "icc/transport/stall.h"

namespace icc::core {
namespace {

constexpr std::size_t kMostErrands = 16;  // In a round.
constexpr std::int64_t kMostBytes = 8 << 10;

bool is_brief(const Step& step, const Route& route) {
  if (step.action == Action::copy) return step.bytes <= kMostBytes;
  const bool is_shared = route.shares_memory_with(route.envelope(step, 0));
  const bool relays = step.action == Action::send && step.trails_end > 0;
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
  void round(const std::vector<Errand>& errands) {
    std::size_t started = 0;
    try {
      for (const Errand& errand : errands) start(*(current_ = &errand), started++);
      std::size_t index = 0;
      for (const Errand& errand : errands) end(*(current_ = &errand), index++);
    } catch (...) {
      while (started-- > 0)
        host_abandon(requests_[started], errands[started].step.action == Action::send);
      throw;
    }
  }

  int awaited() const { return current_->envelope.peer; }

 private:
  std::byte* at(Place place) const {
    return displaced(bases_[static_cast<int>(place.buffer)], place.offset);
  }
  std::byte* bounce(std::size_t index) const {
    return operands_.staging.reserve(kMostErrands * kMostBytes) + index * kMostBytes;
  }
  int tag(const Errand& errand) const { return errand.envelope.tag + route_.call_tag; }

  void start(const Errand& errand, std::size_t index) {
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    const int bytes = static_cast<int>(errand.step.bytes);
    const int peer = errand.envelope.peer;
    if (errand.step.action == Action::copy) {
      copy_bytes(at(errand.to), at(errand.from), bytes);
    } else if (errand.is_letter) {
      if (errand.step.action == Action::send) post_letter(errand);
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
      take_letter(errand);
    } else {
      MPI_Status status;
      host_wait(requests_[index], &status, &route_);
      check_length(status, static_cast<int>(errand.step.bytes));
      if (errand.bounces) deliver(errand, bounce(index));
    }
  }

  template <typename Attempt>
  void until_done(Attempt attempt) const {
    for (Patience patience(&route_);; patience.idle()) {
      const std::scoped_lock lock(route_.node->mutex());
      if (attempt()) return;
    }
  }

  void post_letter(const Errand& errand) const {
    Outbox& outbox = route_.node->outbox(errand.envelope.neighbour);
    const std::int64_t bytes = errand.step.bytes;
    until_done([&] {
      if (!outbox.has_room_for(bytes)) return false;
      outbox.post(tag(errand), false, bytes,
                  [&](std::byte* body) { copy_bytes(body, at(errand.from), bytes); });
      return true;
    });
  }

  void take_letter(const Errand& errand) const {
    Inbox& inbox = route_.node->inbox(errand.envelope.neighbour);
    until_done([&] {
      return inbox.take(tag(errand), [&](const Letter& letter) {
        check_length(letter, errand.step.bytes, *route_.node, errand.envelope);
        deliver(errand, letter.body.data());
      });
    });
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
  const Lane& lane = schedule.lanes.front();
  BriefPlan brief;
  brief.scratch_bytes_ = schedule.scratch_bytes;
  for (int round = 0; round < lane.rounds(); ++round) {
    std::vector<Errand>& errands = brief.rounds_.emplace_back();
    for (Step step : lane.round(round)) {
      if (!is_brief(step, route)) return {};
      const Envelope envelope = route.envelope(step, 0);
      const bool bounces = step.action == Action::reduce || step.trails_end > 0;
      constexpr std::array<Piece, 1> kSignal{};
      for (const Piece& piece : step.piece_count > 0 ? lane.pieces_of(step) : kSignal) {
        step.bytes = piece.length;
        errands.push_back(
            {step, envelope, piece.from, piece.to, route.shares_memory_with(envelope), bounces});
      }
    }
    if (errands.size() > kMostErrands) return {};
  }
  return brief;
}

void BriefPlan::run(const Route& route, Operands& operands) const {
  Run run(route, operands, scratch_bytes_);
  auto round = rounds_.begin();
  try {
    for (; round != rounds_.end(); ++round) run.round(*round);
  } catch (Stall& stall) {
    stall.step = static_cast<int>(round - rounds_.begin()) + 1;
    stall.steps = static_cast<int>(rounds_.size());
    stall.awaited = {run.awaited()};
    throw;
  }
}

}  // namespace icc::core
