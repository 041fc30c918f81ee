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

bool lacks_wrap_link(const LineModel& ring, double /*bytes*/) {
  return ring.has_links() && !ring.wraps() && ring.size() > 3;
}

}  // namespace

const BuildingBlock kBucketAllgather{"bucket", bucket_allgather, bucket_price};
const BuildingBlock kFoldedAllgather{"folded", folded_allgather, price_folded, lacks_wrap_link};

}  // namespace icc::core
