// Direct scatter: the root sends each block straight to its owner. No member needs to know
// another's size, so it serves the v forms.
// Cost: (p-1) alpha + (p-1)/p n beta.

#include "icc/collectives/algorithms/method.h"

namespace icc::core {
namespace {

constexpr int kPeersAtOnce = 16;

void direct_scatter(const Task& task, Script& lane) {
  const Line& line = task.line;
  if (line.position() != task.root) {
    lane.round(receive(task.blocks[line.position()], line[task.root]));
    return;
  }
  for (int distance = 1; distance < line.size(); ++distance) {
    if ((distance - 1) % kPeersAtOnce == 0) lane.round();
    lane.add(send(task.blocks[line.ahead(distance)], line[line.ahead(distance)]));
  }
}

Cost price_scatter(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.burst(Traffic::lone, bytes / line.size());
}

}  // namespace

const Method kDirectScatter{"direct", direct_scatter, price_scatter};

}  // namespace icc::core
