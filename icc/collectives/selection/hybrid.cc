#include "icc/collectives/selection/hybrid.h"

#include <algorithm>

#include "icc/collectives/selection/factorisation.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using MaybeRecipe = std::optional<Recipe>;

// The axes along which the colours start.
std::vector<Axis> long_axes(const Grid& grid) {
  std::vector<Axis> axes;
  for (const Axis axis : {Axis::row, Axis::column}) {
    if (grid.length(axis) > 1) axes.push_back(axis);
  }
  return axes;
}

bool is_ring(const Grid& grid, Axis axis) { return grid.wraps(axis) && grid.length(axis) > 2; }

Colour mirror_image(Colour colour) {
  for (std::vector<Stage>* stages : {&colour.scatters, &colour.middle, &colour.cuts}) {
    for (Stage& stage : *stages) stage.dimension.mirrored = true;
  }
  return colour;
}

Recipe coloured(Job job, const std::vector<Axis>& starts, bool mirrored, Cuts cuts) {
  job.company = {static_cast<int>(starts.size()) * (mirrored ? 2 : 1), mirrored};
  Factorisation search(job, cuts);
  Recipe recipe;
  for (const Axis start : starts) {
    recipe.push_back(search.best_starting_along(start));
    if (mirrored) recipe.push_back(mirror_image(recipe.back()));
  }
  return recipe;
}

Recipe cheapest(const Job& job, const std::vector<Recipe>& recipes) {
  return *std::ranges::min_element(
      recipes, {}, [&](const Recipe& recipe) { return predict_seconds(job, recipe); });
}

}  // namespace

MaybeRecipe hybrid(const Job& job, Order /*needed*/) {
  if (job.grid.size() == 1) return {};
  Colour colour = Factorisation(job, Cuts::any).best();
  colour.teams = best_for_teams(job);
  return Recipe{colour};
}

MaybeRecipe multicolour(const Job& job, Order /*needed*/) {
  if (!job.grid.has_links() || !job.grid.is_two_dimensional()) return {};
  return coloured(job, long_axes(job.grid), false, Cuts::any);
}

MaybeRecipe folded(const Job& job, Order /*needed*/) {
  if (!job.grid.has_links() || job.grid.size() == 1) return {};
  return coloured(job, long_axes(job.grid), false, Cuts::whole_rings);
}

MaybeRecipe bidirectional(const Job& job, Order /*needed*/) {
  if (!is_ring(job.grid, Axis::row) && !is_ring(job.grid, Axis::column)) return {};
  return coloured(job, long_axes(job.grid), true, Cuts::any);
}

MaybeRecipe swing(const Job& job, Order /*needed*/) {
  const std::vector<Axis> axes = long_axes(job.grid);
  const auto start = std::ranges::find_if(axes, [&](Axis axis) {
    return kSwingAllgather.suits({job.machine, job.grid, job.grid.whole(axis), false, {}},
                                 job.bytes);
  });
  if (start == axes.end()) return {};
  return cheapest(
      job, {coloured(job, {*start}, false, Cuts::swing), coloured(job, axes, false, Cuts::swing),
            coloured(job, axes, true, Cuts::swing)});
}

MaybeRecipe row_column(const Job& job, Order /*needed*/) {
  if (!job.grid.is_two_dimensional() || job.grid.has_surplus()) return {};
  const bool exchanges = job.collective == Collective::alltoall;
  const Dimension row = job.grid.whole(Axis::row);
  Dimension column = job.grid.whole(Axis::column);
  if (!exchanges) column.abreast = 1;
  const auto methods = exchanges ? std::array{&kBruckAlltoall, &kPairwiseAlltoall}
                                 : std::array{&kTreeScatter, &kDirectScatter};
  std::vector<Recipe> recipes;
  for (const Method* in_row : methods) {
    for (const Method* in_column : methods) {
      recipes.push_back({exchanges ? Colour{.middle = {{in_row, row}, {in_column, column}}}
                                   : Colour{.scatters = {{in_column, column}, {in_row, row}}}});
    }
  }
  return cheapest(job, recipes);
}

}  // namespace icc::core
