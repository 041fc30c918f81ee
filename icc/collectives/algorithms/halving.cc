// The long algorithm that keeps rank order. Read backwards, as a reduce-scatter: some neighbours
// fold into pairs, which leaves a power of two of leaders; the leaders halve the vector and
// double the distance; each leader hands its partner's block back. The brackets are the tree's.
// Cost: log p alpha + (p-1)/p n beta; unless p is a power of two, add alpha + n beta.

#include <bit>
#include <vector>

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/interval.h"

namespace icc::core {
namespace {

void form_pairs(Interval members, int count, std::vector<Interval>& pairs) {
  if (count == 1) {
    pairs.push_back(members);
    return;
  }
  form_pairs(members.left(), count / 2, pairs);
  form_pairs(members.right(), count / 2, pairs);
}

int leader_count(int members) { return static_cast<int>(std::bit_floor<unsigned>(members)); }

void halving_allgather(const Task& task, Script& script) {
  const Line& line = task.line;
  const int count = leader_count(line.size());
  std::vector<Interval> pairs;
  form_pairs({0, line.size()}, count, pairs);
  int own = 0;
  while (!pairs[own].contains(line.position())) ++own;
  const int leader = pairs[own].begin;
  const bool paired = pairs[own].size() == 2;
  const RangeList everything = run_of(task.blocks, 0, line.size());

  if (line.position() != leader) {
    script.round(as_hand_over(send(task.blocks[line.position()], line[leader])));
    script.round(receive(everything, line[leader]));
    return;
  }
  const auto held_by = [&](int pair, int spacing) {
    RangeList held;
    for (int other = pair % spacing; other < count; other += spacing) {
      held.append(run_of(task.blocks, pairs[other].begin, pairs[other].size()));
    }
    return held;
  };
  if (paired) script.round(receive(task.blocks[leader + 1], line[leader + 1]));
  for (int distance = count / 2; distance >= 1; distance /= 2) {
    const int peer = line[pairs[own ^ distance].begin];
    script.round(send(held_by(own, 2 * distance), peer),
                 receive(held_by(own ^ distance, 2 * distance), peer));
  }
  if (paired) script.round(send(everything, line[leader + 1]));
}

Cost halving_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  const int count = leader_count(line.size());
  Cost cost;
  for (int distance = 1; distance < count; distance *= 2) {
    const int members_apart = static_cast<int>(std::int64_t{distance} * line.size() / count);
    cost += line.round(Traffic::swap, members_apart, bytes / (2 * distance));
  }
  if (count != line.size()) {
    cost += line.round(Traffic::lone, 1, bytes) + line.round(Traffic::lone, 1, bytes / line.size());
  }
  return cost;
}

}  // namespace

extern const BuildingBlock kHalvingAllgather{
    .name = "halving",
    .kind = Collective::allgather,
    .write = halving_allgather,
    .price = halving_price,
    .length = Length::both_if_ordered,  // Short scattered blocks are dear to plan and pack.
    .keeps = Order::fixed,
    .suits = no_hybrid,  // Its cuts by two do the same.
};

}  // namespace icc::core
