// Finds the building block and the knobs that the cost model likes best for one stage.
#pragma once

#include <limits>
#include <vector>

#include "icc/collectives/algorithms/registry.h"
#include "icc/collectives/selection/recipe.h"

namespace icc::core {

// Rounding must not decide between two things that do the same.
inline bool is_cheaper(double seconds, double other) { return seconds < other * (1 - 1e-6); }

struct PricedStage {
  Stage stage{};
  double seconds = std::numeric_limits<double>::infinity();
};

// For `bytes` entering the stage.
PricedStage with_best_knobs(const Problem& problem, Stage stage, double bytes);

// Among the wanted building blocks of a kind that fit and suit the line.
template <typename Filter>
PricedStage cheapest_stage(const Problem& problem, Collective kind, const Dimension& dimension,
                           double bytes, Filter wanted) {
  const LineModel line = problem.line(dimension);
  PricedStage best;
  for (const BuildingBlock* block : registry()) {
    if (block->kind != kind || !wanted(*block) || !block->can_run_on(line)) continue;
    if (block->suits != nullptr && !block->suits(line, bytes)) continue;
    const PricedStage priced = with_best_knobs(problem, {block, dimension}, bytes);
    if (priced.seconds < best.seconds) best = priced;
  }
  return best;
}

inline PricedStage cheapest_stage(const Problem& problem, Collective kind,
                                  const Dimension& dimension, double bytes) {
  return cheapest_stage(problem, kind, dimension, bytes, [](const BuildingBlock&) { return true; });
}

// The stage that serves the extra ranks, if there are any.
std::vector<Stage> stages_for_extra_ranks(const Problem& problem);

// The levels that have more than one member, innermost first.
std::vector<Dimension> levels_of(const Grid& grid);

}  // namespace icc::core
