#include "icc/collectives/selection/hybrid.h"

#include <algorithm>

#include "icc/collectives/selection/factorisation.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using MaybeRecipe = std::optional<Recipe>;

// The axes along which the lanes start.
std::vector<Axis> long_axes(const Grid& grid) {
  std::vector<Axis> axes;
  for (const Axis axis : {Axis::row, Axis::column}) {
    if (grid.length(axis) > 1) axes.push_back(axis);
  }
  return axes;
}

bool is_ring(const Grid& grid, Axis axis) { return grid.wraps(axis) && grid.length(axis) > 2; }

LaneRecipe mirror_image(LaneRecipe lane) {
  for (std::vector<Stage>* stages : {&lane.scatters, &lane.middle, &lane.cuts}) {
    for (Stage& stage : *stages) stage.dimension.mirrored = true;
  }
  return lane;
}

Recipe in_lanes(Problem problem, const std::vector<Axis>& starts, bool mirrored, Cuts cuts) {
  problem.contention = {static_cast<int>(starts.size()) * (mirrored ? 2 : 1), mirrored};
  Factorisation search(problem, cuts);
  Recipe recipe;
  for (const Axis start : starts) {
    recipe.push_back(search.best_starting_along(start));
    if (mirrored) recipe.push_back(mirror_image(recipe.back()));
  }
  return recipe;
}

Recipe cheapest(const Problem& problem, const std::vector<Recipe>& recipes) {
  return *std::ranges::min_element(
      recipes, {}, [&](const Recipe& recipe) { return predict_seconds(problem, recipe); });
}

}  // namespace

MaybeRecipe hybrid(const Problem& problem) {
  if (problem.grid.size() == 1) return {};
  LaneRecipe lane = Factorisation(problem, Cuts{}).best();
  lane.subgroups = stages_for_extra_ranks(problem);
  return Recipe{lane};
}

MaybeRecipe multicolour(const Problem& problem) {
  if (!problem.grid.has_links() || !problem.grid.is_two_dimensional()) return {};
  return in_lanes(problem, long_axes(problem.grid), false, {});
}

MaybeRecipe folded(const Problem& problem) {
  if (!problem.grid.has_links() || problem.grid.size() == 1) return {};
  return in_lanes(problem, long_axes(problem.grid), false, {.are_rings = true});
}

MaybeRecipe bidirectional(const Problem& problem) {
  if (!is_ring(problem.grid, Axis::row) && !is_ring(problem.grid, Axis::column)) return {};
  return in_lanes(problem, long_axes(problem.grid), true, {});
}

MaybeRecipe along_axes(const Problem& problem, const BuildingBlock& block) {
  const std::vector<Axis> axes = long_axes(problem.grid);
  const auto start = std::ranges::find_if(
      axes, [&](Axis axis) { return block.can_run_on(problem.line(problem.grid.whole(axis))); });
  if (start == axes.end() || problem.grid.has_extra_ranks()) return {};
  const Cuts cuts{.are_rings = true, .preferred = &block};
  return cheapest(problem,
                  {in_lanes(problem, {*start}, false, cuts), in_lanes(problem, axes, false, cuts),
                   in_lanes(problem, axes, true, cuts)});
}

MaybeRecipe row_column(const Problem& problem) {
  if (!problem.grid.is_two_dimensional() || problem.grid.has_extra_ranks()) return {};
  const bool exchanges = problem.collective == Collective::alltoall;
  const Dimension row = problem.grid.whole(Axis::row);
  Dimension column = problem.grid.whole(Axis::column);
  if (!exchanges) column.contenders = 1;
  const auto cheapest_along = [&](const Dimension& dimension, double bytes) {
    PricedStage best;
    for (const BuildingBlock* block : registry()) {
      if (block->kind != (exchanges ? Collective::alltoall : Collective::scatter)) continue;
      if (!block->can_run_on(problem.line(dimension))) continue;
      const PricedStage priced = with_best_knobs(problem, {block, dimension}, bytes);
      if (is_cheaper(priced.seconds, best.seconds)) best = priced;
    }
    return best.stage;
  };
  const Stage in_column = cheapest_along(column, problem.bytes);
  if (exchanges) return Recipe{{.middle = {cheapest_along(row, problem.bytes), in_column}}};
  return Recipe{{.scatters = {in_column, cheapest_along(row, problem.bytes / column.length)}}};
}

MaybeRecipe hierarchical(const Problem& problem) {
  const Grid& grid = problem.grid;
  if (!grid.is_two_dimensional() && !grid.has_extra_ranks()) return {};
  LaneRecipe lane{.subgroups = stages_for_extra_ranks(problem)};
  if (grid.length(Axis::row) > 1) {
    lane.subgroups.push_back(
        cheapest_stage(problem, Collective::bcast, grid.whole(Axis::row), problem.bytes).stage);
  }
  const Dimension leaders{
      .axis = Axis::column, .length = grid.length(Axis::column), .contenders = 1};
  lane.middle = {cheapest_stage(problem, Collective::allreduce, leaders, problem.bytes).stage};
  return Recipe{lane};
}

}  // namespace icc::core
