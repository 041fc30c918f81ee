#include "icc/collectives/selection/hybrid.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "icc/collectives/selection/factorisation.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using MaybeRecipe = std::optional<Recipe>;

LaneRecipe mirror_image(LaneRecipe lane) {
  for (std::vector<Stage>* stages : {&lane.scatters, &lane.middle, &lane.cuts}) {
    for (Stage& stage : *stages) stage.dimension.mirrored = true;
  }
  return lane;
}

Recipe in_lanes(Problem problem, std::span<const Axis> starts, bool mirrored, Cuts cuts) {
  problem.contention = {static_cast<int>(starts.size()) * (mirrored ? 2 : 1), mirrored};
  Factorisation search(problem, cuts);
  Recipe recipe;
  for (const Axis start : starts) {
    recipe.push_back(search.best_starting_along(start));
    recipe.back().subgroups = stages_for_extra_ranks(problem);
    if (mirrored) recipe.push_back(mirror_image(recipe.back()));
  }
  return recipe;
}

// Each lane costs messages, so a vector of middling length does best along only some of the axes.
Recipe in_best_lanes(const Problem& problem, bool mirrored, Cuts cuts) {
  const std::vector<Axis> axes = problem.grid.linked_axes();
  std::vector<Recipe> recipes;
  for (std::size_t count = axes.size(); count >= std::min<std::size_t>(2, axes.size()); --count)
    recipes.push_back(in_lanes(problem, std::span(axes).first(count), mirrored, cuts));
  return cheapest_recipe(problem, std::move(recipes));
}

// Among all that fit, whether or not they suit a hybrid.
Stage cheapest_along(const Problem& problem, Collective kind, const Dimension& dimension,
                     double bytes) {
  PricedStage best;
  for (const BuildingBlock* block : registry()) {
    if (block->kind != kind || !block->can_run_on(problem.line(dimension))) continue;
    const PricedStage priced = with_best_knobs(problem, {block, dimension}, bytes);
    if (is_cheaper(priced.seconds, best.seconds)) best = priced;
  }
  return best.stage;
}

Recipe scatter_by_axes(const Problem& problem) {
  const std::vector<Axis> axes = problem.grid.long_axes();
  LaneRecipe lane;
  double bytes = problem.bytes;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const Dimension dimension{.axis = *axis, .length = problem.grid.length(*axis), .contenders = 1};
    lane.scatters.push_back(cheapest_along(problem, Collective::scatter, dimension, bytes));
    bytes /= dimension.length;
  }
  return {lane};
}

// The lanes of an all-to-all share out the blocks by their distance, modulo the number of lanes. A
// message along one axis has a block for each way of moving along the others.
bool shares_blocks_evenly(const Grid& grid, int lanes) {
  constexpr double kTolerance = 1.15;
  for (const Axis along : grid.linked_axes()) {
    std::vector<double> shares(lanes);
    shares[0] = 1;
    for (const Axis other : grid.long_axes()) {
      if (other == along) continue;
      const int length = grid.length(other);
      const std::vector<double> before = std::exchange(shares, std::vector<double>(lanes));
      for (int apart = 0; apart < length; ++apart) {
        for (int lane = 0; lane < lanes; ++lane)
          shares[(lane + std::min(apart, length - apart)) % lanes] += before[lane] / length;
      }
    }
    if (std::ranges::max(shares) * lanes > kTolerance) return false;
  }
  return true;
}

Recipe alltoall_by_axes(Problem problem, int lanes) {
  problem.contention.lanes = lanes;
  LaneRecipe lane;
  for (const Axis axis : problem.grid.long_axes()) {
    lane.middle.push_back(cheapest_along(problem, Collective::alltoall, problem.grid.whole(axis),
                                         problem.bytes / lanes));
  }
  const bool starts_in_memory = !problem.grid.side(lane.middle.front().dimension.axis).has_links();
  Recipe recipe;
  for (int index = 0; index < lanes; ++index) {
    recipe.push_back(lane);
    std::rotate(lane.middle.begin() + (starts_in_memory ? 1 : 0),
                lane.middle.begin() + (starts_in_memory ? 2 : 1), lane.middle.end());
  }
  return recipe;
}

}  // namespace

MaybeRecipe hybrid(const Problem& problem) {
  if (problem.grid.size() == 1) return {};
  LaneRecipe lane = Factorisation(problem, Cuts{}).best();
  lane.subgroups = stages_for_extra_ranks(problem);
  return Recipe{lane};
}

MaybeRecipe multicolour(const Problem& problem) {
  if (problem.grid.linked_axes().size() < 2) return {};
  return in_best_lanes(problem, false, {});
}

MaybeRecipe folded(const Problem& problem) {
  if (problem.grid.linked_axes().empty()) return {};
  return in_best_lanes(problem, false, {.are_rings = true});
}

MaybeRecipe bidirectional(const Problem& problem) {
  const auto is_ring = [&](Axis axis) { return problem.grid.is_ring(axis); };
  if (std::ranges::none_of(problem.grid.linked_axes(), is_ring)) return {};
  return in_best_lanes(problem, true, {});
}

MaybeRecipe along_axes(const Problem& problem, const BuildingBlock& block) {
  const Grid& grid = problem.grid;
  const std::vector<Axis> axes = grid.long_axes();
  const auto start = std::ranges::find_if(
      axes, [&](Axis axis) { return block.can_run_on(problem.line(grid.whole(axis))); });
  if (start == axes.end()) return {};
  const Cuts cuts{.are_rings = true, .preferred = &block};
  std::vector<Recipe> recipes{in_lanes(problem, {start, 1}, false, cuts)};
  for (const bool mirrored : {false, true}) {
    if (!grid.linked_axes().empty()) recipes.push_back(in_best_lanes(problem, mirrored, cuts));
  }
  return cheapest_recipe(problem, std::move(recipes));
}

MaybeRecipe between_nodes(const Problem& problem, const BuildingBlock& block) {
  const Dimension node = problem.grid.whole(Axis::row);
  Stage stage{&block, problem.grid.through_rows()};
  stage.dimension.contenders = node.length;
  if (!block.can_run_on(problem.line(stage.dimension))) return {};
  std::vector<Recipe> recipes;
  for (int variants = block.variants; variants <= block.most_variants(problem.grid); ++variants) {
    Problem shared = problem;
    const int lanes = shared.contention.lanes = (variants + node.length - 1) / node.length;
    const double bytes = problem.bytes / lanes;
    stage.knobs.variants = variants;
    LaneRecipe lane{.middle = {with_best_knobs(shared, stage, bytes / node.length).stage},
                    .subgroups = stages_for_extra_ranks(shared)};
    if (node.length > 1) {
      lane.scatters = {cheapest_stage(shared, Collective::scatter, node, bytes).stage};
      lane.cuts = {cheapest_stage(shared, Collective::allgather, node, bytes).stage};
    }
    Recipe& recipe = recipes.emplace_back(lanes, lane);
    for (int index = 0; index < lanes; ++index) recipe[index].middle.front().knobs.variant = index;
  }
  return cheapest_recipe(problem, std::move(recipes));
}

MaybeRecipe row_column(const Problem& problem) {
  const Grid& grid = problem.grid;
  const int linked = static_cast<int>(grid.linked_axes().size());
  if (!grid.has_several_axes() || grid.has_extra_ranks()) return {};
  if (problem.collective != Collective::alltoall) return scatter_by_axes(problem);
  std::vector<Recipe> recipes;
  for (int lanes = 1; lanes <= std::max(1, linked); ++lanes) {
    if (shares_blocks_evenly(grid, lanes)) recipes.push_back(alltoall_by_axes(problem, lanes));
  }
  return cheapest_recipe(problem, std::move(recipes));
}

MaybeRecipe hierarchical(const Problem& problem) {
  const Grid& grid = problem.grid;
  const bool has_rows = grid.has_several_axes() || grid.has_extra_ranks() || grid.spans_nodes();
  if (!has_rows && !grid.has_levels()) return {};
  LaneRecipe lane;
  std::vector<Dimension> levels = levels_of(grid);
  if (levels.empty()) {
    lane.subgroups = stages_for_extra_ranks(problem);
    if (grid.length(Axis::row) > 1) levels = {grid.whole(Axis::row)};
  }
  Dimension leaders = grid.through_rows();
  leaders.contenders = 1;
  if (!has_rows) {
    leaders = levels.back();
    levels.pop_back();
  }
  for (const Dimension& level : levels)
    lane.subgroups.push_back(
        cheapest_stage(problem, Collective::bcast, level, problem.bytes).stage);
  // A higher radix would send more messages where they are dearest.
  const auto sends_fewest = [&](const BuildingBlock& block) {
    return !block.has_radix() || !should_follow_hierarchy(grid, problem.machine);
  };
  lane.middle = {
      cheapest_stage(problem, problem.collective, leaders, problem.bytes, sends_fewest).stage};
  return Recipe{lane};
}

bool should_follow_hierarchy(const Grid& grid, const Machine& machine) {
  if (grid.size() <= 2) return false;
  return grid.length(Axis::node) > 1 || (grid.spans_nodes() && std::isfinite(machine.message_rate));
}

}  // namespace icc::core
