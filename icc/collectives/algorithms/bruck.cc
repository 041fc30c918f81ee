// Bruck's all-to-all. A block that has d members to go round the ring makes one hop for each bit of
// d, and all blocks that share a bit travel together.
// Cost: log p (alpha + n/2 beta).

#include "icc/collectives/algorithms/method.h"

namespace icc::core {
namespace {

void bruck_alltoall(const Task& task, Script& lane) {
  const Line& ring = task.line;
  Blocks parcels;  // By the length of their whole journey.
  for (int journey = 0; journey < ring.size(); ++journey) {
    parcels.push_back(task.blocks[ring.ahead(journey)]);
  }
  for (int hop = 1; hop < ring.size(); hop *= 2) {
    Region leaving;
    Region arriving;
    for (int journey = hop; journey < ring.size(); ++journey) {
      if ((journey & hop) == 0) continue;
      Region& parcel = parcels[journey];
      leaving.append(parcel);
      const bool last_hop = journey < 2 * hop;
      parcel = last_hop ? task.incoming[ring.behind(journey)] : lane.spare(parcel.bytes());
      arriving.append(parcel);
    }
    lane.round(send(leaving, ring[ring.ahead(hop)]), receive(arriving, ring[ring.behind(hop)]));
  }
}

Cost bruck_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int hop = 1; hop < ring.size(); hop *= 2) {
    const int full_cycles = ring.size() / (2 * hop);
    const int parcels = full_cycles * hop + std::max(0, ring.size() % (2 * hop) - hop);
    cost += ring.round(Traffic::shift, hop, bytes * parcels / ring.size());
  }
  return cost;
}

}  // namespace

const Method kBruckAlltoall{"bruck", bruck_alltoall, bruck_price};

}  // namespace icc::core
