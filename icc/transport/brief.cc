#include "icc/transport/brief.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "icc/transport/host.h"

namespace icc::core {
namespace {

constexpr std::size_t kMostSteps = 8;
constexpr std::int64_t kMostBytes = 8 << 10;

class BriefRun {
 public:
  BriefRun(const Schedule& schedule, const Route& route, Operands& operands)
      : lane_(schedule.lanes.front()),
        route_(route),
        reduction_(operands.reduction),
        bases_{operands.buffers[0].base, operands.buffers[1].base,
               operands.scratch.reserve(schedule.scratch_bytes)},
        bounce_(operands.staging.reserve(kMostSteps * kMostBytes)) {}

  // Posts all of a round's messages, and then waits for them in the order in which they trail.
  void run(std::span<const Step> round) {
    std::size_t posted = 0;
    try {
      for (; posted < round.size(); ++posted) post(round[posted], posted);
      for (std::size_t index = 0; index < round.size(); ++index) finish(round[index], index);
    } catch (...) {
      while (posted-- > 0) host_abandon(requests_[posted], round[posted].action == Action::send);
      throw;
    }
  }

 private:
  std::byte* at(Place place) const {
    return displaced(bases_[static_cast<int>(place.buffer)], place.offset);
  }
  const Piece& piece(const Step& step) const {
    static constexpr Piece kEmpty{};
    return step.bytes == 0 ? kEmpty : lane_.pieces[step.first_piece];
  }
  std::byte* bounce(std::size_t index) const { return bounce_ + index * kMostBytes; }
  static bool bounces(const Step& step) {
    return step.action == Action::reduce || step.trails_end > 0;
  }

  void post(const Step& step, std::size_t index) {
    MPI_Request& request = requests_[index] = MPI_REQUEST_NULL;
    if (step.action == Action::copy) {
      for (const Piece& each : lane_.pieces_of(step))
        std::memmove(at(each.to), at(each.from), each.length);
      return;
    }
    const auto [comm, peer, neighbour, tag] = route_.envelope(step, 0);
    const int bytes = static_cast<int>(step.bytes);
    if (step.action == Action::send) {
      check_host(PMPI_Isend(at(piece(step).from), bytes, MPI_BYTE, peer, tag, comm, &request));
    } else {
      std::byte* const landing = bounces(step) ? bounce(index) : at(piece(step).to);
      check_host(PMPI_Irecv(landing, bytes, MPI_BYTE, peer, tag, comm, &request));
    }
  }

  void finish(const Step& step, std::size_t index) {
    if (step.action == Action::copy) return;
    if (step.action == Action::send) return host_wait(requests_[index]);
    MPI_Status status;
    host_wait(requests_[index], &status);
    check_length(status, static_cast<int>(step.bytes));
    if (bounces(step)) deliver(step, bounce(index));
  }

  void deliver(const Step& step, const std::byte* theirs) const {
    std::byte* const out = at(piece(step).to);
    if (step.action == Action::reduce) {
      combine(reduction_, step, at(piece(step).from), theirs, out, step.bytes);
    } else {
      std::memcpy(out, theirs, step.bytes);
    }
  }

  const Lane& lane_;
  const Route& route_;
  const Reduction& reduction_;
  std::array<std::byte*, 3> bases_;
  std::byte* bounce_;
  std::array<MPI_Request, kMostSteps> requests_;
};

bool is_brief(const Step& step) {
  if (step.action == Action::copy) return step.bytes <= kMostBytes;
  const bool relays = step.action == Action::send && step.trails_end > 0;
  return step.bytes <= kMostBytes && step.piece_count <= 1 && step.segment == 0 && !relays;
}

}  // namespace

bool is_brief(const Plan& plan) {
  const Schedule& schedule = plan.schedules.front();
  // In a simulation bookkeeping is free, and waiting for any message beats waiting for each in
  // turn.
  if (kSimulated || plan.schedules.size() > 1 || schedule.repeats > 1 ||
      schedule.lanes.size() > 1) {
    return false;
  }
  const Lane& lane = schedule.lanes.front();
  for (int round = 0; round < lane.rounds(); ++round) {
    if (lane.round(round).size() > kMostSteps) return false;
  }
  return std::ranges::all_of(lane.steps, [](const Step& step) { return is_brief(step); });
}

void run_brief(const Plan& plan, const Route& route, Operands& operands) {
  const Schedule& schedule = plan.schedules.front();
  const Lane& lane = schedule.lanes.front();
  BriefRun run(schedule, route, operands);
  for (int round = 0; round < lane.rounds(); ++round) run.run(lane.round(round));
}

}  // namespace icc::core
