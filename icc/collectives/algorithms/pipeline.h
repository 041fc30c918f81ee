// The cost that all pipelines share.
#pragma once

#include <algorithm>
#include <cmath>

#include "icc/collectives/algorithms/method.h"

namespace icc::core {

struct Pipeline {
  double depth;
  int distance = 1;          // Between a member and its parent.
  int link_load = 1;         // Copies of a segment that cross the busiest link.
  int messages_handled = 2;  // For each segment, by the busiest member.
};

// The first segment passes all stages; each later one adds the time of the slowest.
inline Cost price_pipeline(const LineModel& line, double bytes, const Knobs& knobs,
                           const Pipeline& pipeline) {
  const double segments = std::max(1.0, std::ceil(bytes / static_cast<double>(knobs.segment)));
  Cost stage = line.round(Traffic::lone, pipeline.distance, pipeline.link_load * bytes / segments);
  stage.processor += (pipeline.messages_handled - 2) * line.latency();
  return (pipeline.depth + segments - 1) * stage;
}

}  // namespace icc::core
