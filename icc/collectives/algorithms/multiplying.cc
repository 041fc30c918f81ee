// Recursive multiplying allreduce: recursive doubling at radix k. The members are cut into k nearly
// equal parts. Once each part has its total, a member exchanges it with one member of every other
// part, all at once. All members then combine the k totals in rank order, so they bracket alike.
// Cost: log_k p (k-1) (alpha + n beta + n gamma), but the network's delay only once for each level.

#include <algorithm>
#include <vector>

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {
namespace {

// `members` are positions in the line, and `totals` has spare space for each part's total.
void total(const Task& task, Range members, const std::vector<Range>& totals, Script& script) {
  if (members.length == 1) return;
  const int parts = std::min<int>(task.knobs.radix, static_cast<int>(members.length));
  const auto part = [&](int index) { return even_part(members, index, parts, 1); };
  int own = 0;
  while (part(own).end() <= task.line.position()) ++own;
  total(task, part(own), totals, script);

  // The last member of a shorter part also serves the one more that a longer part has.
  const std::int64_t place = task.line.position() - part(own).offset;
  const bool is_last = place + 1 == part(own).length;
  script.round();
  for (int turn = 1; turn < parts; ++turn) {
    const int other = (own + turn) % parts;
    const Range peers = part(other);
    const auto peer = [&](std::int64_t at) {
      return task.line[static_cast<int>(peers.offset + at)];
    };
    if (place < peers.length) script.add(send(task.whole, peer(place)));
    if (is_last && place + 1 < peers.length) script.add(send(task.whole, peer(place + 1)));
    script.add(receive(totals[other], peer(std::min(place, peers.length - 1))));
  }

  for (int index = 1; index < own; ++index) script.combine(totals[0], totals[index], false);
  if (own > 0) script.combine(task.whole, totals[0], true);
  for (int index = own + 1; index < parts; ++index)
    script.combine(task.whole, totals[index], false);
}

void multiplying_allreduce(const Task& task, Script& script) {
  std::vector<Range> totals(task.knobs.radix);
  for (Range& each : totals) each = script.spare(task.whole);
  total(task, {0, task.line.size()}, totals, script);
}

Cost multiplying_price(const LineModel& line, double bytes, const Knobs& knobs) {
  Cost cost;
  for (int members = line.size(); members > 1;) {
    const int parts = std::min(knobs.radix, members);
    const int longest = (members + parts - 1) / parts;
    const int second_sends = members % parts;
    cost +=
        line.round(Traffic::swap, members - members / parts, bytes * (parts - 1 + second_sends));
    cost.processor += (2 * (parts - 2) + second_sends) * line.latency();
    members = longest;
  }
  return cost;
}

bool saves_delay(const LineModel& line, double bytes) { return line.size() > 2 && bytes <= 2048; }

}  // namespace

extern const BuildingBlock kMultiplyingAllreduce{
    .name = "multiplying",
    .kind = Collective::allreduce,
    .write = multiplying_allreduce,
    .price = multiplying_price,
    .length = Length::short_vector,
    .keeps = Order::fixed,
    .radices = {3, 4},
    .suits = saves_delay,
    .needs_scratch = true,
};

}  // namespace icc::core
