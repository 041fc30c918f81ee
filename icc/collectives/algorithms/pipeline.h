// What all pipelines share.
#pragma once

#include <algorithm>
#include <cmath>

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {

// The segment sizes that the cost model tries are the powers of two from one to the other.
inline constexpr std::int64_t kMinSegment = 1 << 10;
inline constexpr std::int64_t kMaxSegment = 128 << 10;

// On a mesh a hybrid does better by cutting the vector further, and its lanes leave no link free.
inline bool suits_pipeline(const LineModel& line, double bytes) {
  return line.grid().spans_nodes() && line.lanes() == 1 && bytes > kMinSegment;
}

struct Pipeline {
  double depth;
  int distance = 1;      // Between a member and its parent.
  double link_load = 1;  // Copies of a segment that cross the busiest link.
  int children = 1;
  int messages_handled = 2;  // For each segment, by the busiest member.
};

// Segments follow at the pace of the busiest link or processor. Two are under way at a time and
// share each link, so the first spends nearly twice its transfer time at each stage.
inline Cost price_pipeline(const LineModel& line, double bytes, const Knobs& knobs,
                           const Pipeline& pipeline) {
  const double segments = std::max(1.0, std::ceil(bytes / static_cast<double>(knobs.segment)));
  const double load = pipeline.link_load * bytes / segments;
  Cost stage = line.alone(Traffic::lone, pipeline.distance, load);
  // All members send at once, mostly to near neighbours, and those of a node share its link.
  for (int distance = 1; line.winds_through_nodes() && distance <= pipeline.children; ++distance) {
    stage = std::ranges::max(stage, line.alone(Traffic::shift, distance, load), {}, &Cost::seconds);
  }
  const double transfer = stage.transfer();
  const double work = stage.processor + (pipeline.messages_handled - 2) * line.latency();
  Cost cost = pipeline.depth * stage;
  if (segments > 1) cost.delay += (pipeline.depth - 1) * transfer / 2;
  cost.delay += (segments - 1) * std::max(transfer, work);
  return cost;
}

}  // namespace icc::core
