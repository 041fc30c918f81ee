// Recursive doubling scan: in each round a member puts the partial result from `distance` below in
// front of its own, which then covers twice as many members.
// Cost: log p (alpha + n beta + n gamma).

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

void doubling_scan(const Task& task, Script& script) {
  const Line& line = task.line;
  const int own = line.position();
  for (int distance = 1; distance < line.size(); distance *= 2) {
    script.round();
    if (own + distance < line.size()) script.add(send(task.whole, line[own + distance]));
    if (own - distance >= 0) script.add(reduce(task.whole, line[own - distance], true));
  }
}

Cost doubling_scan_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int distance = 1; distance < line.size(); distance *= 2) {
    cost += line.round(Traffic::swap, distance, bytes);
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kDoublingScan{
    .name = "doubling",
    .kind = Collective::scan,
    .write = doubling_scan,
    .price = doubling_scan_price,
    .length = Length::short_vector,
    .keeps = Order::fixed,
};

}  // namespace icc::core
