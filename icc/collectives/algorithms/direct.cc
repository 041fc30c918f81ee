// Every block goes straight to where it is wanted, many at once. In a scatter no member needs to
// know another's size, so that serves the v forms. An allgather suits short lines, and reversed
// needs a commutative operator.
// Cost: (p-1) alpha + (p-1)/p n beta.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

constexpr int kPeersAtOnce = 16;

// The kernel's copies from one process all wait for the same locks.
constexpr int kLocalPeersAtOnce = 8;

void direct_scatter(const Task& task, Script& script) {
  const Line& line = task.line;
  if (line.position() != task.root) {
    script.round(receive(task.blocks[line.position()], line[task.root]));
    return;
  }
  const int at_once = task.grid.nodes() == 1 ? kLocalPeersAtOnce : kPeersAtOnce;
  for (int distance = 1; distance < line.size(); ++distance) {
    if ((distance - 1) % at_once == 0) script.round();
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
  return line.fan_out(Traffic::swap, bytes / line.size());
}

// Reversed, all of its messages may sit in bounce buffers at once.
bool is_small(const LineModel& line, double bytes) {
  return line.size() > 2 && line.size() <= kPeersAtOnce && bytes * line.lanes() <= (1 << 20);
}

Cost price_scatter(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.burst(Traffic::lone, bytes / line.size());
}

bool is_among_nodes(const LineModel& line, double /*bytes*/) { return line.grid().spans_nodes(); }

}  // namespace

extern const BuildingBlock kDirectScatter{
    .name = "direct",
    .kind = Collective::scatter,
    .write = direct_scatter,
    .price = price_scatter,
    .suits = is_among_nodes,
};

extern const BuildingBlock kDirectAllgather{
    .name = "direct",
    .kind = Collective::allgather,
    .write = direct_allgather,
    .price = price_allgather,
    .suits = is_small,
    .alone = Alone::never,
};

}  // namespace icc::core
