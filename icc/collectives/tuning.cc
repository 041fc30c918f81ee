#include "icc/collectives/tuning.h"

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

}  // namespace icc::core
