// Write once, read many: a bcast whose root sends to all members in one round. In shared memory
// that is one copy into a FIFO, which they all read at once.
// Cost there: (p-1) alpha + n beta. Elsewhere, or reversed, it is (p-1) (alpha + n beta). Reversed,
// it needs a commutative operator.

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

constexpr int kMostMembers = 256;
constexpr int kMostEagerMembers = 16;

void fan_out_bcast(const Task& task, Script& script) {
  const Line& line = task.line;
  if (line.position() != task.root) return script.round(receive(task.whole, line[task.root]));
  script.round();
  for (int distance = 1; distance < line.size(); ++distance)
    script.add(send(task.whole, line[line.ahead(distance)]));
}

Cost fan_out_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  return line.fan_out(Traffic::lone, bytes);
}

// An eager message is still written once for each reader.
bool saves_copies(const LineModel& line, double bytes) {
  return line.shares_fifos() && (!line.is_eager(bytes) || line.size() <= kMostEagerMembers);
}

}  // namespace

extern const BuildingBlock kFanOutBcast{
    .name = "fan_out",
    .kind = Collective::bcast,
    .write = fan_out_bcast,
    .price = fan_out_price,
    .fits = [](const LineModel& line) { return line.size() <= kMostMembers; },
    .suits = saves_copies,
    .is_for_shared_memory = true,
};

}  // namespace icc::core
