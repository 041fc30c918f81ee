// InterCom's bucket allgather: each block travels once round the ring.
// Cost: (p-1) alpha + (p-1)/p n beta. Reversed, it needs a commutative operator.

#include "icc/collectives/algorithms/method.h"

namespace icc::core {
namespace {

void bucket_allgather(const Task& task, Script& lane) {
  const Line& ring = task.line;
  for (int step = 0; step < ring.size() - 1; ++step) {
    lane.round(send(task.blocks[ring.behind(step)], ring.next()),
               receive(task.blocks[ring.behind(step + 1)], ring.previous()));
  }
}

Cost price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  return (ring.size() - 1) * ring.round(Traffic::shift, 1, bytes / ring.size());
}

}  // namespace

const Method kBucketAllgather{"bucket", bucket_allgather, price};

}  // namespace icc::core
