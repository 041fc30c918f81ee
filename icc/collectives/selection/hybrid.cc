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

MaybeRecipe hybrid(const Problem& problem, Order /*needed*/) {
  if (problem.grid.size() == 1) return {};
  LaneRecipe lane = Factorisation(problem, Cuts::any).best();
  lane.subgroups = best_for_subgroups(problem);
  return Recipe{lane};
}

MaybeRecipe multicolour(const Problem& problem, Order /*needed*/) {
  if (!problem.grid.has_links() || !problem.grid.is_two_dimensional()) return {};
  return in_lanes(problem, long_axes(problem.grid), false, Cuts::any);
}

MaybeRecipe folded(const Problem& problem, Order /*needed*/) {
  if (!problem.grid.has_links() || problem.grid.size() == 1) return {};
  return in_lanes(problem, long_axes(problem.grid), false, Cuts::whole_rings);
}

MaybeRecipe bidirectional(const Problem& problem, Order /*needed*/) {
  if (!is_ring(problem.grid, Axis::row) && !is_ring(problem.grid, Axis::column)) return {};
  return in_lanes(problem, long_axes(problem.grid), true, Cuts::any);
}

MaybeRecipe swing(const Problem& problem, Order /*needed*/) {
  const std::vector<Axis> axes = long_axes(problem.grid);
  const auto start = std::ranges::find_if(axes, [&](Axis axis) {
    return kSwingAllgather.suits(
        {problem.machine, problem.grid, problem.grid.whole(axis), false, {}}, problem.bytes);
  });
  if (start == axes.end()) return {};
  return cheapest(problem, {in_lanes(problem, {*start}, false, Cuts::swing),
                            in_lanes(problem, axes, false, Cuts::swing),
                            in_lanes(problem, axes, true, Cuts::swing)});
}

MaybeRecipe row_column(const Problem& problem, Order /*needed*/) {
  if (!problem.grid.is_two_dimensional() || problem.grid.has_extra_ranks()) return {};
  const bool exchanges = problem.collective == Collective::alltoall;
  const Dimension row = problem.grid.whole(Axis::row);
  Dimension column = problem.grid.whole(Axis::column);
  if (!exchanges) column.contenders = 1;
  const auto blocks = exchanges ? std::array{&kBruckAlltoall, &kPairwiseAlltoall}
                                : std::array{&kTreeScatter, &kDirectScatter};
  std::vector<Recipe> recipes;
  for (const BuildingBlock* in_row : blocks) {
    for (const BuildingBlock* in_column : blocks) {
      recipes.push_back({exchanges ? LaneRecipe{.middle = {{in_row, row}, {in_column, column}}}
                                   : LaneRecipe{.scatters = {{in_column, column}, {in_row, row}}}});
    }
  }
  return cheapest(problem, recipes);
}

}  // namespace icc::core
