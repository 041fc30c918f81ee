// The checker rejects each kind of broken schedule, and says which kind it is.

#include "icc/schedule/checker/checker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "icc/collectives/lowering/planner.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

using enum Collective;

// Right plans, for a test to break.
struct Subject {
  Subject(const Scenario& scenario, const std::string& algorithm) : calls(scenario) {
    const Grid grid(Topology::flat(scenario.ranks), all_ranks(scenario.ranks));
    for (const Shape& shape : calls.shapes()) {
      const Choice choice = choose(shape, grid, {.rules = {{.algorithm = algorithm}}});
      plans.push_back(
          make_plan(choice.winner, shape, grid, static_cast<int>(plans.size()), kChunkBytes));
    }
    EXPECT_NO_THROW(check(calls.shapes(), plans));
  }

  Lane& lane(int rank, int index = 0) { return plans[rank].schedules[0].lanes[index]; }

  void expect_flaw(const std::string& words) const {
    EXPECT_THAT([&] { check(calls.shapes(), plans); },
                testing::ThrowsMessage<Flaw>(testing::HasSubstr(words)));
  }

  Calls calls;
  std::vector<CallPlan> plans;
};

TEST(Checker, SendsThatNeedABuffer) {
  Subject subject({allreduce, 2, 4}, "doubling");
  for (const int rank : {0, 1}) subject.lane(rank).round_starts = {0, 1, 2};
  subject.expect_flaw("deadlock");
}

TEST(Checker, AMissingContribution) {
  Subject subject({reduce, 2, 4}, "tree");
  subject.lane(0).steps[0].action = Action::receive;
  subject.expect_flaw("wrong result");
}

TEST(Checker, AContributionCountedTwice) {
  Subject subject({allreduce, 2, 4, 0, true}, "doubling");
  for (CallPlan& plan : subject.plans) plan.schedules.push_back(plan.schedules[0]);
  subject.expect_flaw("counted twice");
}

TEST(Checker, OperandsOutOfRankOrder) {
  Subject subject({reduce, 2, 4, 0, false, false}, "tree");
  subject.lane(0).steps[0].peer_is_left = true;
  subject.expect_flaw("rank order");
}

TEST(Checker, RanksThatBracketDifferently) {
  Subject subject({allreduce, 2, 4}, "doubling");
  subject.lane(1).steps[1].peer_is_left = false;
  subject.expect_flaw("bracket");
}

TEST(Checker, AWriteThatOvertakesASend) {
  Subject subject({allreduce, 2, 4, 0, true}, "doubling");
  subject.lane(1).steps[1].trails_end = 0;
  subject.expect_flaw("steps of a round race");
}

TEST(Checker, LanesThatOverlap) {
  Subject subject({bcast, 2, 4}, "twin_tree");
  subject.lane(1, 1).pieces[0].to.offset -= 8;
  subject.expect_flaw("lanes race");
}

TEST(Checker, BlocksInTheWrongPlace) {
  Subject subject({gather, 3, 2}, "direct");
  std::swap(subject.lane(0).pieces[0].to, subject.lane(0).pieces[1].to);
  subject.expect_flaw("wrong result");
}

TEST(Checker, MessagesOfDifferentSizes) {
  Subject subject({bcast, 2, 4}, "tree");
  subject.lane(1).steps[0].bytes = subject.lane(1).pieces[0].length = 24;
  subject.expect_flaw("differ in size");
}

TEST(Checker, AWritePastTheBuffer) {
  Subject subject({bcast, 2, 4}, "tree");
  subject.lane(1).pieces[0].to.offset = 8;
  subject.expect_flaw("outside its buffer");
}

TEST(Checker, AWriteToTheInput) {
  Subject subject({reduce, 2, 4}, "tree");
  subject.lane(0).pieces[0].to.buffer = Buffer::input;
  subject.expect_flaw("input is written");
}

TEST(Checker, ARelayThatSendsTooEarly) {
  Subject subject({bcast, 3, 4}, "pipelined");
  Lane& relay = subject.lane(1);
  relay.steps[1].trails_end = 0;
  std::swap(relay.steps[0], relay.steps[1]);
  relay.round_starts = {0, 1, 2};
  subject.expect_flaw("nobody has written");
}

TEST(Checker, ABarrierThatEndsEarly) {
  Subject subject({barrier, 4, 0}, "dissemination");
  for (const int rank : all_ranks(4)) subject.lane(rank).round_starts.pop_back();
  subject.expect_flaw("early");
}

}  // namespace
}  // namespace icc::core
