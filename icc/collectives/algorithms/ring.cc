// Ring all-to-all. Each block is passed from neighbour to neighbour, the shorter way round, and all
// that cross a link in a round travel together. Half of a block for the far side goes each way,
// which a torus's routing would not do, so all links carry the same.
// Cost: p alpha + p/8 n beta.

#include <array>

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

// The leaves of a block that go one way round, if it has `distance` members to go.
RangeList share_of(const RangeList& block, int distance, int members, bool forwards) {
  if (2 * distance < members) return block;
  RangeList share;
  std::int64_t forward = (block.length() + 1) / 2;
  for (const Range range : block.ranges()) {
    const std::int64_t first = std::min(forward, range.length);
    share.append(forwards ? Range{range.offset, first}
                          : Range{range.offset + first, range.length - first});
    forward -= first;
  }
  return share;
}

void ring_alltoall(const Task& task, Script& script) {
  const Line& ring = task.line;
  const int farthest = ring.size() / 2;
  const auto at = [&](int distance, bool forwards) {
    return forwards ? ring.ahead(distance) : ring.behind(distance);
  };
  std::array<Blocks, 2> forwarded{Blocks(farthest + 1), Blocks(farthest + 1)};
  for (int hop = 1; hop <= farthest; ++hop) {
    script.round();
    for (const bool forwards : {true, false}) {
      RangeList leaving;
      RangeList arriving;
      for (int distance = hop; distance <= farthest; ++distance) {
        const auto share = [&](const RangeList& block) {
          return share_of(block, distance, ring.size(), forwards);
        };
        RangeList& block = forwarded[forwards ? 0 : 1][distance];
        if (hop == 1) block = share(task.blocks[at(distance, forwards)]);
        leaving.append(block);
        block =
            hop == distance ? share(task.incoming[at(distance, !forwards)]) : script.spare(block);
        arriving.append(block);
      }
      script.add(send(leaving, ring[at(1, forwards)]));
      script.add(receive(arriving, ring[at(1, !forwards)]));
    }
  }
}

Cost ring_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  const bool halves = ring.size() < ring.grid().size();  // A block of one leaf goes forwards whole.
  Cost cost;
  for (int hop = 1; hop <= ring.size() / 2; ++hop) {
    const int whole = (ring.size() - 1) / 2 - hop + 1;
    const double blocks = whole + (ring.size() % 2 == 1 ? 0 : halves ? 0.5 : 1);
    cost += ring.round(Traffic::shift, 1, bytes * blocks / ring.size());
    cost.processor += 2 * ring.latency();
  }
  return cost;
}

bool is_ring(const LineModel& line) {
  return line.wraps() && line.size() > 2 && line.is_straight();
}

}  // namespace

extern const BuildingBlock kRingAlltoall{
    .name = "ring",
    .kind = Collective::alltoall,
    .write = ring_alltoall,
    .price = ring_price,
    .fits = is_ring,
    .needs_scratch = true,
};

}  // namespace icc::core
