// Every block goes straight to where it is wanted, many at once. In a scatter no member needs to
// know another's size, so that serves the v forms. An allgather suits short lines, and reversed
// needs a commutative operator.
// Cost: (p-1) alpha + (p-1)/p n beta.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

constexpr int kPeersAtOnce = 16;

void direct_scatter(const Task& task, Script& script) {
  const Line& line = task.line;
  if (line.position() != task.root) {
    script.round(receive(task.blocks[line.position()], line[task.root]));
    return;
  }
  for (int distance = 1; distance < line.size(); ++distance) {
    if ((distance - 1) % kPeersAtOnce == 0) script.round();
    script.add(send(task.blocks[line.ahead(distance)], line[line.ahead(distance)]));
  }
}

void direct_allgather(const Task& task, Script& script) {
  const Line& line = task.line;
  script.round();
  for (int distance = 1; distance < line.size(); ++distance) {
    script.add(send(task.blocks[line.position()], line[line.ahead(distance)]));
  }
  for (int distance = line.size() - 1; distance > 0; --distance) {
    script.add(receive(task.blocks[line.behind(distance)], line[line.behind(distance)]));
  }
}

Cost price_allgather(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.burst(Traffic::swap, bytes / line.size());
}

// Reversed, all of its messages may sit in bounce buffers at once.
bool is_small(const LineModel& line, double bytes) {
  return line.size() > 2 && line.size() <= kPeersAtOnce && bytes * line.lanes() <= (1 << 20);
}

Cost price_scatter(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.burst(Traffic::lone, bytes / line.size());
}

}  // namespace

const BuildingBlock kDirectScatter{"direct", direct_scatter, price_scatter};
const BuildingBlock kDirectAllgather{"direct", direct_allgather, price_allgather, is_small};

}  // namespace icc::core
