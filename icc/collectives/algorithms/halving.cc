// The long algorithm that keeps rank order. Read backwards, as a reduce-scatter: some neighbours
// fold into pairs, which leaves a power of two of teams; the teams' leaders halve the vector and
// double the distance; each leader hands its partner's block back. The brackets are the tree's.
// Cost: log p alpha + (p-1)/p n beta; unless p is a power of two, add alpha + n beta.

#include <bit>
#include <vector>

#include "icc/collectives/algorithms/interval.h"
#include "icc/collectives/algorithms/method.h"

namespace icc::core {
namespace {

void form_teams(Interval members, int count, std::vector<Interval>& teams) {
  if (count == 1) {
    teams.push_back(members);
    return;
  }
  form_teams(members.left(), count / 2, teams);
  form_teams(members.right(), count / 2, teams);
}

int team_count(int members) { return static_cast<int>(std::bit_floor<unsigned>(members)); }

void halving_allgather(const Task& task, Script& lane) {
  const Line& line = task.line;
  const int count = team_count(line.size());
  std::vector<Interval> teams;
  form_teams({0, line.size()}, count, teams);
  int own = 0;
  while (!teams[own].contains(line.position())) ++own;
  const int leader = teams[own].begin;
  const bool paired = teams[own].size() == 2;
  const Region everything = run_of(task.blocks, 0, line.size());

  if (line.position() != leader) {
    lane.round(as_hand_over(send(task.blocks[line.position()], line[leader])));
    lane.round(receive(everything, line[leader]));
    return;
  }
  const auto held_by = [&](int team, int spacing) {
    Region held;
    for (int other = team % spacing; other < count; other += spacing) {
      held.append(run_of(task.blocks, teams[other].begin, teams[other].size()));
    }
    return held;
  };
  if (paired) lane.round(receive(task.blocks[leader + 1], line[leader + 1]));
  for (int distance = count / 2; distance >= 1; distance /= 2) {
    const int peer = line[teams[own ^ distance].begin];
    lane.round(send(held_by(own, 2 * distance), peer),
               receive(held_by(own ^ distance, 2 * distance), peer));
  }
  if (paired) lane.round(send(everything, line[leader + 1]));
}

Cost halving_price(const LineModel& line, double bytes, const Knobs& /*knobs*/) {
  const int count = team_count(line.size());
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

const Method kHalvingAllgather{"halving", halving_allgather, halving_price};

}  // namespace icc::core
