// InterCom's bucket allgather: each block travels once round the ring.
// A line with no wrap link may be folded into the ring 0, 2, 4, ... 5, 3, 1, so that no hop is
// long. Cost: (p-1) alpha + (p-1)/p n beta. Reversed, it needs a commutative operator.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

void bucket_allgather(const Task& task, Script& script) {
  const Line& ring = task.line;
  for (int step = 0; step < ring.size() - 1; ++step) {
    script.round(send(task.blocks[ring.behind(step)], ring.next()),
                 receive(task.blocks[ring.behind(step + 1)], ring.previous()));
  }
}

void folded_allgather(const Task& task, Script& script) {
  const int size = task.line.size();
  std::vector<int> ranks;
  Blocks blocks;
  int own = 0;
  for (int index = 0; index < size; ++index) {
    const int position = 2 * index < size ? 2 * index : 2 * (size - index) - 1;
    if (position == task.line.position()) own = index;
    ranks.push_back(task.line[position]);
    blocks.push_back(task.blocks[position]);
  }
  bucket_allgather(
      {.grid = task.grid, .line = {std::move(ranks), own}, .blocks = std::move(blocks)}, script);
}

Cost bucket_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  return (ring.size() - 1) * ring.round(Traffic::shift, 1, bytes / ring.size());
}

Cost price_folded(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  return (ring.size() - 1) *
         ring.round(Traffic::lone, std::min(2, ring.size() - 1), bytes / ring.size());
}

bool has_long_hop(const LineModel& ring, double /*bytes*/) {
  return ring.has_links() && !ring.wraps() && ring.size() > 3;
}

bool has_no_long_hop(const LineModel& ring, double bytes) { return !has_long_hop(ring, bytes); }

}  // namespace

extern const BuildingBlock kBucketAllgather{
    .name = "bucket",
    .kind = Collective::allgather,
    .write = bucket_allgather,
    .price = bucket_price,
    .suits = has_no_long_hop,
    .is_ring = true,
};

extern const BuildingBlock kFoldedAllgather{
    .name = "folded",
    .kind = Collective::allgather,
    .write = folded_allgather,
    .price = price_folded,
    .suits = has_long_hop,
    .is_ring = true,
    .alone = Alone::never,
};

}  // namespace icc::core
