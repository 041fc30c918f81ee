// Recursive doubling scan: in each round a member puts the partial result from `distance` below in
// front of its own, which then covers twice as many members.
// Cost: log p (alpha + n beta + n gamma).

#include "icc/collectives/algorithms/method.h"

namespace icc::core {
namespace {

void doubling_scan(const Task& task, Script& lane) {
  const Line& line = task.line;
  const int own = line.position();
  for (int distance = 1; distance < line.size(); distance *= 2) {
    lane.round();
    if (own + distance < line.size()) lane.add(send(task.whole, line[own + distance]));
    if (own - distance >= 0) lane.add(reduce(task.whole, line[own - distance], true));
  }
}

Cost doubling_scan_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (int distance = 1; distance < line.size(); distance *= 2) {
    cost += line.round(Traffic::swap, distance, bytes);
  }
  return cost;
}

}  // namespace

const Method kDoublingScan{"doubling", doubling_scan, doubling_scan_price};

}  // namespace icc::core
