// Dissemination barrier: in each round a member has had word, directly or not, from twice as many.
// Cost: log p alpha.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

void dissemination_barrier(const Task& task, Script& script) {
  const Line& ring = task.line;
  for (int distance = 1; distance < ring.size(); distance *= 2) {
    script.round(as_signal(send({}, ring[ring.ahead(distance)])),
                 as_signal(receive({}, ring[ring.behind(distance)])));
  }
}

Cost dissemination_price(const LineModel& ring, double /*bytes*/, const Knobs& /*knobs*/) {
  Cost cost;
  for (int distance = 1; distance < ring.size(); distance *= 2) {
    cost += ring.round(Traffic::shift, distance, 0);
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kDisseminationBarrier{
    .name = "dissemination",
    .kind = Collective::barrier,
    .write = dissemination_barrier,
    .price = dissemination_price,
    .length = Length::both,
};

}  // namespace icc::core
