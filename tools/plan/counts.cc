#include "tools/plan/counts.h"

#include <utility>

#include "icc/collectives/lowering/planner.h"
#include "tools/plan/timeline.h"

namespace icc::plan {
namespace {

using namespace core;

constexpr int kBetweenNodes = 0;

int crossing_of(const Topology& topology, int from, int to) {
  if (topology.node_of(from) != topology.node_of(to)) return kBetweenNodes;
  const std::vector<Locality>& localities = topology.localities();
  if (localities.empty() || localities[from] == localities[to]) return 3;
  return localities[from].socket != localities[to].socket ? 1 : 2;
}

// Follows shared memory's choices for one lane, given enough free FIFOs and buffers without gaps.
class LaneCounter {
 public:
  LaneCounter(const Call& call, int rank, std::int64_t chunks, Counts& counts)
      : call_(call), rank_(rank), chunks_(chunks), counts_(counts) {}

  void add(const Lane& lane) {
    for (int round = 0; round < lane.rounds(); ++round) {
      is_relayed_ = std::exchange(relays_, false);
      for (const Step& step : lane.round(round)) {
        if (copies(step)) counts_.bytes_copied += static_cast<double>(step.length);
      }
    }
  }

 private:
  bool copies(const Step& step) {
    if (step.action == Action::copy) return true;
    const int crossing = crossing_of(call_.topology(), rank_, step.peer);
    const std::int64_t bytes = step.length / chunks_;
    const bool has_fifo = crossing != kBetweenNodes && call_.policy().machine.through_slots &&
                          bytes > eager_limit_in(ring_bytes_among(call_.grid().longest_row()));
    if (step.action != Action::send) {
      relays_ |= has_fifo && step.relays_to >= 0 && bytes <= kLongestRelay &&
                 crossing_of(call_.topology(), rank_, step.relays_to) != kBetweenNodes;
      return crossing != kBetweenNodes || step.action == Action::reduce;
    }
    counts_.traffic[crossing].messages += chunks_;
    counts_.traffic[crossing].bytes += static_cast<double>(step.length);
    if (!step.fans_out) readers_ = 0;
    if (!has_fifo) return crossing != kBetweenNodes && call_.policy().machine.through_slots;
    if (is_relayed_) return false;
    const int earlier = readers_++ % kMostReaders;
    const bool is_single = bytes >= call_.single_copy_bytes() &&
                           step.suits_single_copy(reduces(call_.shape().collective));
    // What would be a single copy is written once it has a second reader.
    return earlier == (is_single ? 1 : 0);
  }

  const Call& call_;
  int rank_;
  std::int64_t chunks_;
  Counts& counts_;
  int readers_ = 0;  // Of the latest fan-out.
  bool relays_ = false;
  bool is_relayed_ = false;
};

}  // namespace

std::optional<Counts> count(const Call& call, const Candidate& chosen) {
  const std::int64_t leaves = leaves_of(chosen.recipe, call.shape().collective, call.ranks());
  if (call.ranks() > kMostRanksCounted || leaves * call.ranks() > kMostLeavesCounted) return {};
  const std::optional<AllSchedules> all = schedules_of(call, chosen, kMostStepsCounted);
  if (!all) return {};
  Counts counts{std::ssize(timeline_of(*all).steps) * all->chunks};
  for (int rank = 0; rank < call.ranks(); ++rank) {
    const Schedule& schedule = all->by_rank[rank];
    LaneCounter counter(call, rank, all->chunks, counts);
    for (const Lane& lane : schedule.lanes) counter.add(lane);
    if (schedule.epilogue) counter.add(*schedule.epilogue);
  }
  return counts;
}

}  // namespace icc::plan
