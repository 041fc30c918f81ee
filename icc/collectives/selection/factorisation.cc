#include "icc/collectives/selection/factorisation.h"

#include <algorithm>

#include "icc/collectives/selection/knobs.h"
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
  if (all_cut || (cuts_ != Cuts::whole_rings && has_middle(problem_.collective))) {
    LaneRecipe unused;
    best.seconds = finish(progress, 0, unused);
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
    if (divisors[next[axis]] % stride != 0 || (cuts_ != Cuts::any && next[axis] != last)) continue;
    const Dimension dimension{kAxes[axis], divisors[next[axis]] / stride, stride};
    for (const BuildingBlock* block : blocks_for(dimension, bytes)) {
      const Stage cut{block, dimension};
      const double seconds = price_cut(problem_, cut, bytes).seconds() + best_from(next).seconds;
      if (seconds < best.seconds) best = {seconds, cut, next};
    }
  }
}

std::vector<const BuildingBlock*> Factorisation::blocks_for(const Dimension& dimension,
                                                            double bytes) const {
  const LineModel line(problem_.machine, problem_.grid, dimension, false, problem_.contention);
  const auto suits = [&](const BuildingBlock& block) { return block.suits(line, bytes); };
  if (cuts_ == Cuts::swing && suits(kSwingAllgather)) return {&kSwingAllgather};
  const BuildingBlock* const ring = suits(kFoldedAllgather) ? &kFoldedAllgather : &kBucketAllgather;
  if (cuts_ != Cuts::any) return {ring};
  std::vector<const BuildingBlock*> blocks{ring, &kCirculantAllgather, &kDirectAllgather,
                                           &kSwingAllgather};
  std::erase_if(blocks, [&](const BuildingBlock* block) { return !suits(*block); });
  return blocks;
}

// Adds the scatters that lead to this point and the middle that follows it, and returns their cost.
double Factorisation::finish(Progress progress, int first_axis, LaneRecipe& lane) const {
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
    lane.scatters.push_back(cheapest_scatter(part_of(axis, cut, 1, progress), scattered));
    seconds += price_scatter(problem_, lane.scatters.back(), scattered).seconds();
    scattered /= cut;
  }
  for (const int axis : {first_middle, 1 - first_middle}) {
    const int cut = divisors_[axis][progress[axis]];
    const int left = divisors_[axis].back() / cut;
    if (left == 1) continue;
    lane.middle.push_back(cheapest_middle(part_of(axis, left, cut, progress), bytes_at(progress)));
    seconds += price_middle(problem_, lane.middle.back(), bytes_at(progress)).seconds();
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

Stage Factorisation::cheapest_scatter(const Dimension& dimension, double bytes) const {
  const Stage tree{&kTreeScatter, dimension};
  if (!problem_.grid.spans_nodes()) return tree;
  return std::ranges::min(tree, Stage{&kDirectScatter, dimension}, {}, [&](const Stage& stage) {
    return price_scatter(problem_, stage, bytes).seconds();
  });
}

Stage Factorisation::cheapest_middle(const Dimension& dimension, double bytes) const {
  if (!has_root(problem_.collective)) return {&kDoublingAllreduce, dimension};
  if (problem_.grid.spans_nodes()) return best_bcast(problem_, dimension, bytes);
  const Stage tree{&kTreeBcast, dimension};
  return dimension.length > 3 ? with_best_radix(problem_, tree, bytes) : tree;
}

LaneRecipe Factorisation::trace(const Option& first) {
  LaneRecipe lane;
  Progress progress{0, 0};
  for (const Option* option = &first; option->cut; option = &best_from(progress)) {
    lane.cuts.push_back(*option->cut);
    progress = option->next;
  }
  const bool columns_first = first.cut && first.cut->dimension.axis == Axis::column;
  finish(progress, columns_first ? 1 : 0, lane);
  return lane;
}

}  // namespace icc::core
