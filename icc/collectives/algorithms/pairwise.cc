// Pairwise all-to-all: in turn k, members whose positions add up to k (mod p) swap their blocks. As
// each turn is a swap it works in place, and no member needs to know another pair's sizes.
// Cost: (p-1) alpha + (p-1)/p n beta.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

constexpr int kTurnsAtOnce = 8;

void pairwise_alltoall(const Task& task, Script& script) {
  const Line& line = task.line;
  for (int turn = 0; turn < line.size(); ++turn) {
    if (turn % kTurnsAtOnce == 0) script.round();
    const int partner = (turn + line.size() - line.position()) % line.size();
    if (partner == line.position()) continue;
    script.add(send(task.blocks[partner], line[partner]));
    script.add(receive(task.incoming[partner], line[partner]));
  }
}

Cost pairwise_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.burst(Traffic::swap, bytes / line.size());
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
