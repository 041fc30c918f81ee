#include "icc/collectives/selection/knobs.h"

#include <algorithm>
#include <array>
#include <limits>

namespace icc::core {
namespace {

// Tries the stage, and again after each turn of the knob, until `turn` returns false.
template <typename Turn>
Stage best_setting(const Job& job, Stage stage, double bytes, Turn turn) {
  Stage best = stage;
  double least = std::numeric_limits<double>::infinity();
  do {
    const double seconds = price_middle(job, stage, bytes).seconds();
    if (seconds < least) {
      least = seconds;
      best = stage;
    }
  } while (turn(stage.knobs));
  return best;
}

}  // namespace

Stage with_best_radix(const Job& job, Stage stage, double bytes) {
  return best_setting(job, stage, bytes, [](Knobs& knobs) { return ++knobs.radix <= kMaxRadix; });
}

Stage with_best_segment(const Job& job, Stage stage, double bytes) {
  stage.knobs.segment = kMaxSegment;
  return best_setting(job, stage, bytes,
                      [](Knobs& knobs) { return (knobs.segment /= 2) >= kMinSegment; });
}

Stage best_bcast(const Job& job, const Dimension& dimension, double bytes) {
  const Stage tree = with_best_radix(job, {&kTreeBcast, dimension}, bytes);
  if (bytes <= kMinSegment) return tree;
  const std::array stages{tree, with_best_segment(job, {&kChainBcast, dimension}, bytes),
                          with_best_segment(job, {&kTwinTreeBcast, dimension}, bytes)};
  return *std::ranges::min_element(
      stages, {}, [&](const Stage& stage) { return price_middle(job, stage, bytes).seconds(); });
}

std::optional<Stage> best_for_teams(const Job& job) {
  if (!job.grid.has_surplus()) return {};
  return best_bcast(job, job.grid.whole(Axis::team), job.bytes);
}

}  // namespace icc::core
