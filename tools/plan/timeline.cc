#include "tools/plan/timeline.h"

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include "icc/schedule/binding.h"

namespace icc::plan {
namespace {

using namespace core;

// One rank's progress along one lane.
class Player {
 public:
  explicit Player(const Lane& lane) : lane_(lane) { open_round(); }

  bool at_end() const { return round_ == lane_.rounds(); }

  // Takes note of the messages of the last global step, which lets their successors start.
  void settle() {
    while (!at_end()) {
      for (std::size_t index = 0; index < steps_.size(); ++index) {
        const bool has_run = matched_[index] || steps_[index].action == Action::copy;
        finished_[index] = has_run && leaders_finished(steps_[index]);
      }
      if (std::ranges::count(finished_, false) > 0) return;
      ++round_;
      open_round();
    }
  }

  // Offers each send that can start to `deliver`, which says whether its peer took it.
  template <typename Deliver>
  void offer_sends(Deliver deliver) {
    std::set<int> held_up;  // Messages to one peer match in order.
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (step.action != Action::send || matched_[index]) continue;
      matched_[index] = !held_up.contains(step.peer) && leaders_finished(step) && deliver(step);
      if (!matched_[index]) held_up.insert(step.peer);
    }
  }

  bool take_from(int sender) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      const bool arrives = step.action == Action::receive || step.action == Action::reduce;
      if (arrives && step.peer == sender && !matched_[index]) {
        matched_[index] = true;
        return true;
      }
    }
    return false;
  }

 private:
  void open_round() {
    steps_ = at_end() ? std::span<const Step>() : lane_.round(round_);
    matched_.assign(steps_.size(), false);
    finished_ = matched_;
  }

  bool leaders_finished(const Step& step) const {
    return std::all_of(finished_.begin() + step.trails_begin, finished_.begin() + step.trails_end,
                       [](bool finished) { return finished; });
  }

  const Lane& lane_;
  int round_ = 0;
  std::span<const Step> steps_;
  std::vector<bool> matched_;
  std::vector<bool> finished_;
};

void play(std::vector<Player> players, int lane, Timeline& timeline) {
  for (std::size_t step = 0;; ++step) {
    for (Player& player : players) player.settle();
    if (std::ranges::all_of(players, &Player::at_end)) return;
    if (timeline.steps.size() == step) timeline.steps.emplace_back();
    std::vector<Message>& messages = timeline.steps[step];
    const std::size_t before = messages.size();
    for (int rank = 0; rank < std::ssize(players); ++rank) {
      players[rank].offer_sends([&](const Step& send) {
        if (!players[send.peer].take_from(rank)) return false;
        messages.push_back({lane, rank, send.peer, send.segment > 0, send.length});
        return true;
      });
    }
    if (messages.size() == before) throw std::logic_error("the ranks' schedules deadlock");
  }
}

}  // namespace

std::optional<AllSchedules> schedules_of(const Call& call, const Candidate& chosen,
                                         std::int64_t most_steps) {
  AllSchedules all;
  for (int rank = 0; rank < call.ranks(); ++rank) {
    const Shape shape = call.shape_on(rank);
    CallPlan plan = call.plan(chosen, rank);
    Binding binding;
    binding.start(plan, shape);
    const std::int64_t window = binding.window().length;
    plan.chunk_bytes = kNoChunks;
    binding.start(plan, shape);
    all.chunks = window == 0 ? 1 : (binding.window().length + window - 1) / window;
    // Addresses play no part here, and are half of the memory.
    for (Lane& lane : all.by_rank.emplace_back(std::move(bind_chunks(plan, shape).front())).lanes) {
      lane.pieces = std::vector<Piece>();
      most_steps -= std::ssize(lane.steps);
    }
    if (most_steps < 0) return {};
  }
  return all;
}

Timeline timeline_of(const Call& call, const Candidate& chosen) {
  return timeline_of(schedules_of(call, chosen, std::numeric_limits<std::int64_t>::max()).value());
}

Timeline timeline_of(const AllSchedules& all) {
  Timeline timeline{.chunks = all.chunks};
  const std::vector<Schedule>& schedules = all.by_rank;
  for (int lane = 0; lane < std::ssize(schedules[0].lanes); ++lane) {
    std::vector<Player> players;
    for (const Schedule& schedule : schedules) players.emplace_back(schedule.lanes[lane]);
    play(std::move(players), lane, timeline);
  }
  return timeline;
}

}  // namespace icc::plan
