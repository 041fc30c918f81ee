// Recursive doubling allreduce. Once both halves of an interval have their totals, their members
// swap them in pairs; if the left half is one longer, its last member also receives from the last
// pair. All members bracket alike and in rank order. Cost: log p (alpha + n beta + n gamma).

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/interval.h"

namespace icc::core {
namespace {

void total(const Task& task, Interval members, Script& script) {
  if (members.size() == 1) return;
  const Line& line = task.line;
  const Interval own = members.half_with(line.position());
  const Interval other = members.half_without(line.position());
  total(task, own, script);

  const int partner = other.begin + (line.position() - own.begin);
  if (partner == other.end) {
    script.round(reduce(task.whole, line[partner - 1], false));
    return;
  }
  script.round(send(task.whole, line[partner]));
  if (line.position() == own.end - 1 && other.size() > own.size()) {
    script.add(send(task.whole, line[partner + 1]));
  }
  script.add(reduce(task.whole, line[partner], other.begin < own.begin));
}

void doubling_allreduce(const Task& task, Script& script) {
  total(task, {0, task.line.size()}, script);
}

Cost doubling_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (Interval members{0, line.size()}; members.size() > 1; members = members.left()) {
    const int distance = members.left().size();
    const bool is_odd = members.size() % 2 == 1;
    // Only one member sends twice, but so does one in each line beside this one.
    const bool is_only_line = line.size() == line.grid().size();
    cost += line.round(Traffic::swap, distance, is_odd && !is_only_line ? 2 * bytes : bytes);
    if (is_odd && is_only_line) cost += {.wire = line.alone(Traffic::lone, distance, bytes).wire};
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kDoublingAllreduce{
    .name = "doubling",
    .kind = Collective::allreduce,
    .write = doubling_allreduce,
    .price = doubling_price,
    .length = Length::short_vector,
    .keeps = Order::fixed,
};

}  // namespace icc::core
