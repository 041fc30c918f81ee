// An allgather and a reduce-scatter that each make the fewest copies in shared memory. In the
// allgather every member writes its block once, and all others read it. In the reduce-scatter each
// block goes round the ring as a relay: it stays in one FIFO, and the members take turns to add
// their input to it.
// Cost there, for either: (p-1) alpha + n beta. Reversed, it needs a commutative operator.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {

extern const BuildingBlock kBucketAllgather;
extern const BuildingBlock kDirectAllgather;

namespace {

void shared_slices(const Task& task, Script& script) {
  (task.will_reduce ? kBucketAllgather : kDirectAllgather).write(task, script);
}

Cost shared_slices_price(const LineModel& line, double bytes, const Knobs& knobs) {
  if (!line.is_reducing()) return kDirectAllgather.price(line, bytes, knobs);
  const double slice = bytes / line.size();
  if (!line.shares_fifos() || line.is_eager(slice) || slice > kLongestRelay)
    return kBucketAllgather.price(line, bytes, knobs);
  return line.round(Traffic::shift, 1, slice) + (line.size() - 2) * line.relay(slice);
}

}  // namespace

extern const BuildingBlock kSharedSlicesAllgather{
    .name = "shared_slices",
    .kind = Collective::allgather,
    .write = shared_slices,
    .price = shared_slices_price,
    .fits = [](const LineModel& line) { return line.size() <= kMostReaders; },
    .suits = [](const LineModel& line, double /*bytes*/) { return line.shares_fifos(); },
    .is_for_shared_memory = true,
};

}  // namespace icc::core
