// Bruck's all-to-all. A block that has d members to go round the ring makes one hop for each bit of
// d, and all blocks that share a bit travel together.
// Cost: log p (alpha + n/2 beta).

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

void bruck_alltoall(const Task& task, Script& script) {
  const Line& ring = task.line;
  Blocks forwarded;  // By how far they go in all.
  for (int distance = 0; distance < ring.size(); ++distance) {
    forwarded.push_back(task.blocks[ring.ahead(distance)]);
  }
  for (int hop = 1; hop < ring.size(); hop *= 2) {
    RangeList leaving;
    RangeList arriving;
    for (int distance = hop; distance < ring.size(); ++distance) {
      if ((distance & hop) == 0) continue;
      RangeList& block = forwarded[distance];
      leaving.append(block);
      const bool last_hop = distance < 2 * hop;
      block = last_hop ? task.incoming[ring.behind(distance)] : script.spare(block);
      arriving.append(block);
    }
    script.round(send(leaving, ring[ring.ahead(hop)]), receive(arriving, ring[ring.behind(hop)]));
  }
}

Cost bruck_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int hop = 1; hop < ring.size(); hop *= 2) {
    const int full_cycles = ring.size() / (2 * hop);
    const int forwarded = full_cycles * hop + std::max(0, ring.size() % (2 * hop) - hop);
    cost += ring.round(Traffic::shift, hop, bytes * forwarded / ring.size());
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kBruckAlltoall{
    .name = "bruck",
    .kind = Collective::alltoall,
    .write = bruck_alltoall,
    .price = bruck_price,
    .length = Length::short_vector,
    .needs_scratch = true,
};

}  // namespace icc::core
