// Pairwise all-to-all: in turn k, members whose positions add up to k (mod p) swap their blocks. As
// each turn is a swap it works in place, and no member needs to know another pair's sizes. Between
// nodes, unless it is in place, each member instead sends to the one k behind it.
// Cost: (p-1) alpha + (p-1)/p n beta.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

constexpr int kTurnsAtOnce = 8;
constexpr int kTurnsAtOnceBetweenNodes = 256;

void pairwise_alltoall(const Task& task, Script& script) {
  const Line& line = task.line;
  // One turn loads a network's links unevenly, and only many together even that out. In place
  // each would need a bounce buffer.
  const bool is_in_place = task.blocks[line.ahead(1)] == task.incoming[line.ahead(1)];
  const bool shifts = task.grid.nodes() > 1 && !is_in_place;
  for (int turn = 0; turn < line.size(); ++turn) {
    if (turn % (shifts ? kTurnsAtOnceBetweenNodes : kTurnsAtOnce) == 0) script.round();
    const int partner = (turn + line.size() - line.position()) % line.size();
    const int to = shifts ? line.behind(turn) : partner;
    const int from = shifts ? line.ahead(turn) : partner;
    if (to == line.position()) continue;
    script.add(send(task.blocks[to], line[to]));
    script.add(receive(task.incoming[from], line[from]));
  }
}

Cost pairwise_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  Cost cost = line.burst(Traffic::swap, bytes / line.size());
  // The members of a line do not end together, so the next axis's busiest link starts late.
  if (line.has_links() && line.lanes() > 1) cost.delay += 0.35 * cost.transfer();
  return cost;
}

}  // namespace

extern const BuildingBlock kPairwiseAlltoall{
    .name = "pairwise",
    .kind = Collective::alltoall,
    .write = pairwise_alltoall,
    .price = pairwise_price,
    .swaps = true,
};

}  // namespace icc::core
