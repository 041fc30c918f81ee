#include "icc/collectives/selection/factorisation.h"

#include "icc/groups/group.h"

namespace icc::core {
namespace {

constexpr std::array kAxes = {Axis::row, Axis::column};

bool has_middle(Collective collective) {
  return has_root(collective) || collective == Collective::allreduce;
}

}  // namespace

Factorisation::Factorisation(const Problem& problem, Cuts cuts)
    : problem_(problem),
      cuts_(cuts),
      divisors_{divisors(problem.grid.length(Axis::row)),
                divisors(problem.grid.length(Axis::column))},
      known_(divisors_[0].size() * divisors_[1].size()) {}

LaneRecipe Factorisation::best() { return trace(best_from({0, 0})); }

LaneRecipe Factorisation::best_starting_along(Axis axis) {
  Option first;
  try_cuts({0, 0}, axis == Axis::row ? 0 : 1, first);
  return trace(first);
}

double Factorisation::bytes_at(Progress progress) const {
  return problem_.bytes / problem_.contention.lanes / divisors_[0][progress[0]] /
         divisors_[1][progress[1]];
}

const Factorisation::Option& Factorisation::best_from(Progress progress) {
  std::optional<Option>& known = known_[progress[0] * divisors_[1].size() + progress[1]];
  if (known) return *known;
  Option best;
  const bool all_cut = &known == &known_.back();
  const bool may_stop = !cuts_.are_rings || cuts_.preferred != nullptr;
  if (all_cut || (may_stop && has_middle(problem_.collective))) {
    best.seconds = finish(progress, 0, nullptr);
  }
  for (const int axis : {0, 1}) try_cuts(progress, axis, best);
  return known.emplace(best);
}

void Factorisation::try_cuts(Progress progress, int axis, Option& best) {
  const std::vector<int>& divisors = divisors_[axis];
  const int last = static_cast<int>(divisors.size()) - 1;
  const int stride = divisors[progress[axis]];
  const double bytes = bytes_at(progress);
  Progress next = progress;
  for (++next[axis]; next[axis] <= last; ++next[axis]) {
    if (divisors[next[axis]] % stride != 0 || (cuts_.are_rings && next[axis] != last)) continue;
    const Dimension dimension{kAxes[axis], divisors[next[axis]] / stride, stride};
    const PricedStage cut = cheapest_cut(dimension, bytes);
    const double seconds = cut.seconds + best_from(next).seconds;
    if (seconds < best.seconds) best = {seconds, cut.stage, next};
  }
}

PricedStage Factorisation::cheapest_cut(const Dimension& dimension, double bytes) const {
  if (cuts_.preferred != nullptr && cuts_.preferred->can_run_on(problem_.line(dimension))) {
    return with_best_knobs(problem_, {cuts_.preferred, dimension}, bytes);
  }
  return cheapest_stage(
      problem_, Collective::allgather, dimension, bytes,
      [&](const BuildingBlock& block) { return block.is_ring || !cuts_.are_rings; });
}

// Prices the scatters that lead to this point and the middle that follows it, and adds them to
// `lane` if there is one.
double Factorisation::finish(Progress progress, int first_axis, LaneRecipe* lane) const {
  if (!has_middle(problem_.collective)) return 0;
  // Data is divided before it leaves the root's node, and copied only after it has entered another.
  const bool by_nodes = problem_.grid.spans_nodes() && has_root(problem_.collective);
  const int first_scatter = by_nodes ? 0 : first_axis;
  const int first_middle = by_nodes ? 1 : first_axis;
  double seconds = 0;
  double scattered = bytes_at({0, 0});
  for (const int axis : {first_scatter, 1 - first_scatter}) {
    const int cut = divisors_[axis][progress[axis]];
    if (cut == 1 || !has_root(problem_.collective)) continue;
    const PricedStage scatter =
        cheapest_stage(problem_, Collective::scatter, part_of(axis, cut, 1, progress), scattered);
    if (lane != nullptr) lane->scatters.push_back(scatter.stage);
    seconds += scatter.seconds;
    scattered /= cut;
  }
  const Collective kind = has_root(problem_.collective) ? Collective::bcast : Collective::allreduce;
  for (const int axis : {first_middle, 1 - first_middle}) {
    const int cut = divisors_[axis][progress[axis]];
    const int left = divisors_[axis].back() / cut;
    if (left == 1) continue;
    const PricedStage middle =
        cheapest_stage(problem_, kind, part_of(axis, left, cut, progress), bytes_at(progress));
    if (lane != nullptr) lane->middle.push_back(middle.stage);
    seconds += middle.seconds;
  }
  return seconds;
}

Dimension Factorisation::part_of(int axis, int length, int stride, Progress progress) const {
  Dimension dimension{kAxes[axis], length, stride};
  if (problem_.grid.spans_nodes() && has_root(problem_.collective) &&
      dimension.axis == Axis::column) {
    dimension.contenders = divisors_[0][progress[0]];
  }
  return dimension;
}

LaneRecipe Factorisation::trace(const Option& first) {
  LaneRecipe lane;
  Progress progress{0, 0};
  for (const Option* option = &first; option->cut; option = &best_from(progress)) {
    lane.cuts.push_back(*option->cut);
    progress = option->next;
  }
  const bool columns_first = first.cut && first.cut->dimension.axis == Axis::column;
  finish(progress, columns_first ? 1 : 0, &lane);
  return lane;
}

}  // namespace icc::core
