// Circulant allgather, after Bruck and Träff. A member holds the blocks from its own onwards, and
// nearly doubles them in each round with those of the member just past their end. It has the ring's
// volume and the tree's rounds for every p, so primes have no cliff.
// Cost: log p alpha + (p-1)/p n beta. Reversed, it needs a commutative operator.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

// Leaves each member with `wanted` blocks.
void collect(const Task& task, int wanted, Script& script) {
  if (wanted == 1) return;
  const Line& ring = task.line;
  const int held = (wanted + 1) / 2;
  collect(task, held, script);
  script.round(
      send(run_of(task.blocks, ring.position(), wanted - held), ring[ring.behind(held)]),
      receive(run_of(task.blocks, ring.ahead(held), wanted - held), ring[ring.ahead(held)]));
}

void circulant_allgather(const Task& task, Script& script) {
  collect(task, task.line.size(), script);
}

Cost circulant_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int wanted = ring.size(); wanted > 1; wanted = (wanted + 1) / 2) {
    const int held = (wanted + 1) / 2;
    cost += ring.round(Traffic::shift, held, bytes * (wanted - held) / ring.size());
  }
  return cost;
}

bool saves_rounds(const LineModel& ring, double /*bytes*/) { return ring.size() > 3; }

}  // namespace

extern const BuildingBlock kCirculantAllgather{
    .name = "circulant",
    .kind = Collective::allgather,
    .write = circulant_allgather,
    .price = circulant_price,
    .length = Length::both,
    .suits = saves_rounds,
};

}  // namespace icc::core
