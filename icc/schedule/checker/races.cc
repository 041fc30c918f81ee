#include "icc/schedule/checker/races.h"

#include <algorithm>
#include <string>
#include <vector>

#include "icc/schedule/checker/checker.h"

namespace icc::core {
namespace {

struct Access {
  Place place;
  std::int64_t length;
  std::int64_t start;  // Within its step.
  int owner;           // A step of the round, or a lane.
  bool writes;
};

void add_accesses(const Lane& lane, const Step& step, int owner, std::vector<Access>& accesses) {
  if (step.combines())
    accesses.push_back({{Buffer::scratch, step.operand}, step.length, 0, owner, false});
  for (const Piece& piece : lane.pieces_of(step)) {
    if (step.action != Action::receive) {
      accesses.push_back({piece.from, piece.length, piece.start, owner, false});
    }
    if (step.action != Action::send) {
      accesses.push_back({piece.to, piece.length, piece.start, owner, true});
    }
  }
}

// Visits the overlapping pairs that have different owners and at least one write.
template <typename Visit>
void for_each_conflict(std::vector<Access>& accesses, Visit visit) {
  std::ranges::sort(accesses, {}, [](const Access& access) {
    return std::pair(access.place.buffer, access.place.offset);
  });
  for (auto first = accesses.begin(); first != accesses.end(); ++first) {
    for (auto second = first + 1;
         second != accesses.end() && second->place.buffer == first->place.buffer &&
         second->place.offset < first->place.offset + first->length;
         ++second) {
      if (first->owner != second->owner && (first->writes || second->writes))
        visit(*first, *second);
    }
  }
}

bool trails(std::span<const Step> round, int later, int earlier) {
  const Step& step = round[later];
  for (int leader = step.trails_end - 1; leader >= std::max(step.trails_begin, earlier); --leader) {
    if (leader == earlier || trails(round, leader, earlier)) return true;
  }
  return false;
}

void check_round(const Lane& lane, std::span<const Step> round, std::vector<Access>& accesses) {
  accesses.clear();
  for (int index = 0; index < std::ssize(round); ++index) {
    const Step& step = round[index];
    add_accesses(lane, step, index, accesses);
    if (step.trails_end > index) throw Flaw("a step trails a later one");
    for (const Step& other : round.first(index)) {
      if (step.action != Action::copy && other.action != Action::copy && step.peer == other.peer &&
          (step.action == Action::send) == (other.action == Action::send)) {
        throw Flaw("a round has two messages " +
                   std::string(step.action == Action::send ? "to" : "from") + " rank " +
                   std::to_string(step.peer) +
                   ", whose segments would get mixed up; append their data to one list, or use two "
                   "rounds");
      }
    }
  }
  for_each_conflict(accesses, [&](const Access& first, const Access& second) {
    const auto [earlier, later] = std::minmax(first.owner, second.owner);
    const bool in_step = first.place.offset - first.start == second.place.offset - second.start;
    if (!in_step || !trails(round, later, earlier)) throw Flaw("two steps of a round race");
  });
}

}  // namespace

void check_for_races(const Schedule& schedule) {
  if (schedule.lanes.size() > kMaxLanes) throw Flaw("there are too many lanes");
  std::vector<Access> accesses;
  for (const Lane& lane : schedule.lanes) {
    for (int round = 0; round < lane.rounds(); ++round)
      check_round(lane, lane.round(round), accesses);
  }
  if (schedule.lanes.size() == 1) return;
  accesses.clear();
  for (int index = 0; index < std::ssize(schedule.lanes); ++index) {
    const Lane& lane = schedule.lanes[index];
    for (const Step& step : lane.steps) add_accesses(lane, step, index, accesses);
  }
  for_each_conflict(accesses, [](const Access&, const Access&) { throw Flaw("two lanes race"); });
}

}  // namespace icc::core
