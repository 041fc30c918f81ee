#include "icc/collectives/selection/knobs.h"

#include <algorithm>

#include "icc/collectives/algorithms/pipeline.h"

namespace icc::core {
namespace {

Radices radices_to_try(const Problem& problem, const Stage& stage) {
  if (!stage.block->has_radix()) return {2, 2};
  if (problem.forced_radix > 0) return {problem.forced_radix, problem.forced_radix};
  if (problem.order != Order::any) return {2, 2};
  const auto [least, most] = stage.block->radices;
  // Every tree of three is the same, and the model would only flatter a higher radix.
  if (stage.dimension.length <= 3 && problem.grid.has_links()) return {least, least};
  return {least, std::clamp(stage.dimension.length, least, most)};
}

}  // namespace

PricedStage with_best_knobs(const Problem& problem, Stage stage, double bytes) {
  const auto [least, most] = radices_to_try(problem, stage);
  const bool is_forced = problem.forced_segment > 0;
  const std::int64_t longest = is_forced ? problem.forced_segment : kMaxSegment;
  Knobs& knobs = stage.knobs;
  PricedStage best;
  for (knobs.radix = least; knobs.radix <= most; ++knobs.radix) {
    knobs.segment = stage.block->is_pipeline ? longest : 0;
    do {
      const double seconds = price(problem, stage, bytes).seconds();
      if (seconds < best.seconds) best = {stage, seconds};
    } while (!is_forced && (knobs.segment /= 2) >= kMinSegment);
  }
  return best;
}

std::vector<Stage> stages_for_extra_ranks(const Problem& problem) {
  if (!problem.grid.has_extra_ranks()) return {};
  // Subgroups differ in length, and only the longest is priced.
  const auto fits_every_line = [](const BuildingBlock& block) { return block.fits == nullptr; };
  const Dimension subgroup = problem.grid.whole(Axis::subgroup);
  return {
      cheapest_stage(problem, Collective::bcast, subgroup, problem.bytes, fits_every_line).stage};
}

std::vector<Dimension> levels_of(const Grid& grid) {
  std::vector<Dimension> levels;
  for (const Axis level : kLevels) {
    if (grid.length(level) > 1) levels.push_back(grid.whole(level));
  }
  return levels;
}

}  // namespace icc::core
