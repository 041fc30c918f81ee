// Swing (De Sensi and others, arXiv 2401.09356), for a ring whose length is a power of two. Read
// backwards, as a reduce-scatter: members swap half of what they hold, as in recursive halving, but
// with partners that swing from side to side, 1, -1, 3, -5, 11, ... away. Even and odd members
// swing opposite ways, so a link carries about a third of the messages that it would. Cost: log p
// alpha + about n beta (1 + log p / 6). Reversed, it needs a commutative operator.

#include <bit>
#include <cstdlib>

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

int steps_for(int size) { return std::countr_zero(static_cast<unsigned>(size)); }

int swing_of(int step) { return step == 0 ? 1 : 1 - 2 * swing_of(step - 1); }

int partner(int position, int step, int size) {
  return (position + (position % 2 == 0 ? swing_of(step) : -swing_of(step))) & (size - 1);
}

// The blocks that a member has collected through the steps from the last down to `step`.
void collected(const Task& task, int position, int step, RangeList& data) {
  if (step == steps_for(task.line.size())) return data.append(task.blocks[position]);
  collected(task, position, step + 1, data);
  collected(task, partner(position, step, task.line.size()), step + 1, data);
}

void swing_allgather(const Task& task, Script& script) {
  const Line& ring = task.line;
  for (int step = steps_for(ring.size()) - 1; step >= 0; --step) {
    const int other = partner(ring.position(), step, ring.size());
    RangeList own;
    RangeList theirs;
    collected(task, ring.position(), step + 1, own);
    collected(task, other, step + 1, theirs);
    script.round(send(own, ring[other]), receive(theirs, ring[other]));
  }
}

Cost swing_price(const LineModel& ring, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int step = 0; step < steps_for(ring.size()); ++step) {
    bytes /= 2;
    cost += ring.round(Traffic::swap, (std::abs(swing_of(step)) + 1) / 2, bytes);
  }
  return cost;
}

bool is_even_ring(const LineModel& ring) {
  return ring.wraps() && ring.size() >= 4 &&
         std::has_single_bit(static_cast<unsigned>(ring.size()));
}

}  // namespace

extern const BuildingBlock kSwingAllgather{
    .name = "swing",
    .kind = Collective::allgather,
    .write = swing_allgather,
    .price = swing_price,
    .fits = is_even_ring,
    .alone = Alone::along_axes,
};

}  // namespace icc::core
