// InterCom's minimum spanning tree. Whoever holds the data for an interval of the member list hands
// part of the interval to its nearest member, and both go on alone. No two messages share a link of
// a line, and a reversed tree combines neighbouring intervals, so it keeps rank order.
//
// Radix 2 hands over half. Radix r hands over 1/r, so a holder has more children and the tree is
// shallower, which pays while a send is much quicker than its delivery.
//
// Cost at radix 2: bcast log p (alpha + n beta); scatter log p alpha + (p-1)/p n beta.

#include <algorithm>
#include <cmath>

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/interval.h"

namespace icc::core {
namespace {

Interval part_to_hand_over(Interval members, int holder, int radix) {
  if (radix == 2) return members.half_without(holder);
  const int size = std::max(1, (members.size() + radix / 2) / radix);
  return members.left().contains(holder) ? Interval{members.end - size, members.end}
                                         : Interval{members.begin, members.begin + size};
}

template <typename DataFor>
void descend(const Task& task, Script& script, DataFor data_for) {
  const Line& line = task.line;
  Interval members{0, line.size()};
  int holder = task.root;
  bool sending = false;
  while (members.size() > 1) {
    const Interval part = part_to_hand_over(members, holder, task.knobs.radix);
    const int child = part.begin > holder ? part.begin : part.end - 1;
    if (line.position() == holder) {
      // The first child has most left to do, so a long message to it has the link to itself. Short
      // ones do best when all are under way at once.
      Move move = send(data_for(part), line[child]);
      const bool is_long = move.data.length() > task.short_leaves;
      if (!sending || is_long) script.round();
      script.add(is_long ? as_paced(std::move(move)) : std::move(move));
      sending = true;
    } else if (line.position() == child) {
      script.round(receive(data_for(part), line[holder]));
    }
    if (part.contains(line.position())) {
      members = part;
      holder = child;
    } else {
      members = part.begin > holder ? Interval{members.begin, part.begin}
                                    : Interval{part.end, members.end};
    }
  }
}

void tree_bcast(const Task& task, Script& script) {
  descend(task, script, [&](Interval) { return task.whole; });
}

void tree_scatter(const Task& task, Script& script) {
  descend(task, script,
          [&](Interval part) { return run_of(task.blocks, part.begin, part.size()); });
}

// The later of two members: the one reached through first children, and the root's last child.
Cost price_bcast(const LineModel& line, double bytes, const Knobs& knobs) {
  // A tree spreads both ways along the line, and so does its mirror image. On three axes or more
  // the lanes seldom keep far enough apart to hide that.
  if (line.is_mirrored() && line.lanes() > 4) bytes *= 2;
  const Cost nearest = line.round(Traffic::lone, 1, bytes);
  const double transfer = nearest.transfer();
  const auto children = [&](int members) {
    return std::max(1.0, std::log(members) / std::log(knobs.radix / (knobs.radix - 1.0)));
  };
  Cost deepest;
  for (Interval members{0, line.size()}; members.size() > 1;) {
    const Interval part = part_to_hand_over(members, members.begin, knobs.radix);
    deepest += line.round(Traffic::lone, part.begin - members.begin, bytes);
    if (bytes <= kShortMessageBytes) {
      deepest.delay += (children(members.size()) - 1) * std::max(0.0, transfer - line.latency());
    }
    members = knobs.radix == 2 ? members.left() : part;
  }
  Cost widest = nearest;
  const double gap =
      bytes > kShortMessageBytes ? line.latency() + transfer : std::max(line.latency(), transfer);
  widest.processor += (std::round(children(line.size())) - 1) * gap;
  return deepest.seconds() > widest.seconds() ? deepest : widest;
}

Cost price_scatter(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  Cost cost;
  for (Interval members{0, line.size()}; members.size() > 1; members = members.left()) {
    cost += line.round(Traffic::lone, members.left().size(),
                       bytes * members.right().size() / line.size());
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kTreeBcast{
    .name = "tree",
    .kind = Collective::bcast,
    .write = tree_bcast,
    .price = price_bcast,
    .length = Length::short_vector,
    .keeps = Order::fixed,
    .radices = {2, 5},
};

extern const BuildingBlock kTreeScatter{
    .name = "tree",
    .kind = Collective::scatter,
    .write = tree_scatter,
    .price = price_scatter,
    .length = Length::short_vector,
    .needs_scratch = true,
};

}  // namespace icc::core
