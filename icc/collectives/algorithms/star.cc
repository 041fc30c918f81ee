// Allreduce as a tree's reduce and bcast, with a radix so high that a small group is a star. With
// more ranks than cores a round costs a turn of the scheduler, and here most ranks need only one.
// Cost for p up to about the radix: 2 (p-1) (alpha + n beta) + (p-1) n gamma.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {

extern const BuildingBlock kTreeBcast;

namespace {

void star_allreduce(const Task& task, Script& script) {
  Script outwards;
  kTreeBcast.write(task, outwards);
  script.append(Script(outwards).reversed(Action::reduce));
  script.append(std::move(outwards));
}

Cost star_price(const LineModel& line, double bytes, const Knobs& knobs) {
  return 2 * kTreeBcast.price(line, bytes, knobs);
}

}  // namespace

extern const BuildingBlock kStarAllreduce{
    .name = "star",
    .kind = Collective::allreduce,
    .write = star_allreduce,
    .price = star_price,
    .length = Length::short_vector,
    .keeps = Order::fixed,
    .radices = {8, 8},
    .suits = no_hybrid,
    .saves_wakeups = true,
    .shown_as = "tree",
};

}  // namespace icc::core
