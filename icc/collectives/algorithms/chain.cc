// Pipelined chain: the vector flows down the line in segments, each passed on as soon as it is in.
// A scan adds each member's share on the way.
// Cost with k segments: (p + k - 2) (alpha + n/k beta). A reversed bcast needs a commutative
// operator.

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/pipeline.h"

namespace icc::core {
namespace {

void chain_bcast(const Task& task, Script& script) {
  const Line& ring = task.line;
  script.round();
  if (ring.position() != task.root) script.add(receive(task.whole, ring.previous()));
  if (ring.ahead(1) != task.root) script.add(send(task.whole, ring.next()));
}

void chain_scan(const Task& task, Script& script) {
  const Line& line = task.line;
  script.round();
  if (line.position() != 0) script.add(reduce(task.whole, line.previous(), true));
  if (line.ahead(1) != 0) script.add(send(task.whole, line.next()));
}

Cost chain_price(const LineModel& line, double bytes, const Knobs& knobs) {
  return price_pipeline(line, bytes, knobs, {.depth = line.size() - 1.0});
}

}  // namespace

extern const BuildingBlock kChainBcast{
    .name = "pipelined",
    .kind = Collective::bcast,
    .write = chain_bcast,
    .price = chain_price,
    .is_pipeline = true,
    .suits = suits_pipeline,
    .shown_as = "chain",
};

extern const BuildingBlock kChainScan{
    .name = "pipelined",
    .kind = Collective::scan,
    .write = chain_scan,
    .price = chain_price,
    .keeps = Order::ranks,
    .is_pipeline = true,
    .shown_as = "chain",
};

}  // namespace icc::core
