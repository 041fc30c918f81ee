#include "icc/collectives/selection/knobs.h"

#include <algorithm>
#include <array>
#include <limits>

namespace icc::core {
namespace {

// Tries the stage, and again after each turn of the knob, until `turn` returns false.
template <typename Turn>
Stage best_setting(const Problem& problem, Stage stage, double bytes, Turn turn) {
  Stage best = stage;
  double least = std::numeric_limits<double>::infinity();
  do {
    const double seconds = price_middle(problem, stage, bytes).seconds();
    if (seconds < least) {
      least = seconds;
      best = stage;
    }
  } while (turn(stage.knobs));
  return best;
}

}  // namespace

Stage with_best_radix(const Problem& problem, Stage stage, double bytes) {
  return best_setting(problem, stage, bytes,
                      [](Knobs& knobs) { return ++knobs.radix <= kMaxRadix; });
}

Stage with_best_segment(const Problem& problem, Stage stage, double bytes) {
  stage.knobs.segment = kMaxSegment;
  return best_setting(problem, stage, bytes,
                      [](Knobs& knobs) { return (knobs.segment /= 2) >= kMinSegment; });
}

Stage best_bcast(const Problem& problem, const Dimension& dimension, double bytes) {
  const Stage tree = with_best_radix(problem, {&kTreeBcast, dimension}, bytes);
  if (bytes <= kMinSegment) return tree;
  const std::array stages{tree, with_best_segment(problem, {&kChainBcast, dimension}, bytes),
                          with_best_segment(problem, {&kTwinTreeBcast, dimension}, bytes)};
  return *std::ranges::min_element(stages, {}, [&](const Stage& stage) {
    return price_middle(problem, stage, bytes).seconds();
  });
}

std::optional<Stage> best_for_subgroups(const Problem& problem) {
  if (!problem.grid.has_extra_ranks()) return {};
  return best_bcast(problem, problem.grid.whole(Axis::subgroup), problem.bytes);
}

}  // namespace icc::core
