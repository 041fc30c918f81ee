#include "icc/collectives/selection/factorisation.h"

#include <algorithm>
#include <span>

#include "icc/groups/group.h"

namespace icc::core {
namespace {

bool has_middle(Collective collective) {
  return has_root(collective) || collective == Collective::allreduce;
}

}  // namespace

Factorisation::Factorisation(const Problem& problem, Cuts cuts)
    : problem_(problem), cuts_(cuts), axes_(problem.grid.axis_count()) {
  for (int axis = 0; axis < axes_; ++axis)
    divisors_.push_back(divisors(problem.grid.length(static_cast<Axis>(axis))));
}

LaneRecipe Factorisation::best() { return trace({}); }

LaneRecipe Factorisation::best_starting_along(Axis axis) {
  return trace({.turn = index_of(axis), .has_begun = false});
}

int Factorisation::next_turn(const Progress& progress) const {
  for (int step = 1; step < axes_; ++step) {
    const int axis = (progress.turn + step) % axes_;
    if (!is_memory(axis) && left(progress, axis) > 1) return axis;
  }
  return progress.turn;
}

double Factorisation::bytes_at(const Progress& progress) const {
  int parts = problem_.contention.lanes;
  for (int axis = 0; axis < axes_; ++axis) parts *= cut_off(progress, axis);
  return problem_.bytes / parts;
}

std::int64_t Factorisation::key_of(const Progress& progress) const {
  std::int64_t key = 2 * (progress.turn - kAnyAxis) + (progress.has_begun ? 1 : 0);
  for (int axis = 0; axis < axes_; ++axis)
    key = key * std::ssize(divisors_[axis]) + progress.cut[axis];
  return key;
}

const Factorisation::Option& Factorisation::best_from(const Progress& progress) {
  const auto [known, is_new] = known_.try_emplace(key_of(progress));
  Option& best = known->second;
  if (!is_new) return best;
  bool all_cut = true;
  for (int axis = 0; axis < axes_; ++axis) all_cut &= left(progress, axis) == 1;
  const bool may_stop = progress.has_begun && (!cuts_.are_rings || cuts_.preferred != nullptr);
  if (all_cut || (may_stop && has_middle(problem_.collective))) {
    best.seconds = finish(progress, 0, nullptr);
  }
  if (progress.turn == kAnyAxis) {
    for (int axis = 0; axis < axes_; ++axis) try_cuts(progress, axis, best);
    return best;
  }
  if (is_memory(0)) try_cuts(progress, 0, best);
  if (progress.has_begun) try_cuts(progress, next_turn(progress), best);
  try_cuts(progress, progress.turn, best);
  return best;
}

void Factorisation::try_cuts(const Progress& progress, int axis, Option& best) {
  const std::vector<int>& divisors = divisors_[axis];
  const int last = static_cast<int>(divisors.size()) - 1;
  const int stride = cut_off(progress, axis);
  const double bytes = bytes_at(progress);
  Progress next = progress;
  if (progress.turn != kAnyAxis && (!is_memory(axis) || axis == progress.turn)) {
    next.turn = axis;
    next.has_begun = true;
  }
  int& index = next.cut[axis];
  for (++index; index <= last; ++index) {
    if (divisors[index] % stride != 0 || (cuts_.are_rings && index != last)) continue;
    const Dimension dimension{static_cast<Axis>(axis), divisors[index] / stride, stride};
    const PricedStage& cut = cheapest(Collective::allgather, dimension, bytes);
    const double seconds = cut.seconds + best_from(next).seconds;
    // At the same price a longer cut along this axis is better, as fewer stages can collide.
    const bool is_longer =
        best.cut && best.cut->dimension.axis == dimension.axis && progress.turn != kAnyAxis;
    if (is_longer ? !is_cheaper(best.seconds, seconds) : is_cheaper(seconds, best.seconds))
      best = {seconds, cut.stage, next};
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

const PricedStage& Factorisation::cheapest(Collective kind, const Dimension& dimension,
                                           double bytes) {
  const auto [known, is_new] = stages_.try_emplace(
      {kind, dimension.axis, dimension.length, dimension.stride, dimension.contenders, bytes});
  if (is_new) {
    known->second = kind == Collective::allgather
                        ? cheapest_cut(dimension, bytes)
                        : cheapest_stage(problem_, kind, dimension, bytes);
  }
  return known->second;
}

// Prices the scatters that lead to this point and the middle that follows it, and adds them to
// `lane` if there is one.
double Factorisation::finish(const Progress& progress, int first_axis, LaneRecipe* lane) {
  if (!has_middle(problem_.collective)) return 0;
  std::array<int, kMostAxes> rotation{};
  const std::span order = std::span(rotation).first(axes_);
  for (int step = 0; step < axes_; ++step) order[step] = (first_axis + step) % axes_;
  // Data is divided before it leaves the root's node, and copied only after it has entered another.
  const bool by_nodes = problem_.grid.spans_nodes() && has_root(problem_.collective);
  if (by_nodes) {
    const auto memory = std::ranges::find(order, 0);
    std::rotate(order.begin(), memory, memory + 1);
  }

  double seconds = 0;
  double scattered = bytes_at({});
  for (const int axis : order) {
    const int cut = cut_off(progress, axis);
    if (cut == 1 || !has_root(problem_.collective)) continue;
    const PricedStage& scatter =
        cheapest(Collective::scatter, part_of(axis, cut, 1, progress), scattered);
    if (lane != nullptr) lane->scatters.push_back(scatter.stage);
    seconds += scatter.seconds;
    scattered /= cut;
  }
  if (by_nodes) std::rotate(order.begin(), order.begin() + 1, order.end());
  const Collective kind = has_root(problem_.collective) ? Collective::bcast : Collective::allreduce;
  for (const int axis : order) {
    if (left(progress, axis) == 1) continue;
    const Dimension rest = part_of(axis, left(progress, axis), cut_off(progress, axis), progress);
    const PricedStage& middle = cheapest(kind, rest, bytes_at(progress));
    if (lane != nullptr) lane->middle.push_back(middle.stage);
    seconds += middle.seconds;
  }
  return seconds;
}

Dimension Factorisation::part_of(int axis, int length, int stride, const Progress& progress) const {
  Dimension dimension{static_cast<Axis>(axis), length, stride};
  if (problem_.grid.spans_nodes() && has_root(problem_.collective) && !is_memory(axis))
    dimension.contenders = cut_off(progress, 0);
  return dimension;
}

LaneRecipe Factorisation::trace(Progress progress) {
  const int start = progress.turn;
  LaneRecipe lane;
  for (const Option* option = &best_from(progress); option->cut; option = &best_from(progress)) {
    lane.cuts.push_back(*option->cut);
    progress = option->next;
  }
  const int first_cut = lane.cuts.empty() ? 0 : index_of(lane.cuts.front().dimension.axis);
  finish(progress, start == kAnyAxis ? first_cut : start, &lane);
  return lane;
}

}  // namespace icc::core
