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

  Lane& lane(int rank, int index = 0) { return plans[rank].schedule.lanes[index]; }

  void expect_flaw(const std::string& words) const {
    for (const auto checker : {check, check_every_length}) {
      EXPECT_THAT([&] { checker(calls.shapes(), plans); },
                  testing::ThrowsMessage<Flaw>(testing::HasSubstr(words)));
    }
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
  for (const int rank : {0, 1}) {
    Lane& lane = subject.lane(rank);
    lane.steps = {lane.steps[0], lane.steps[1], lane.steps[0], lane.steps[1]};
    lane.round_starts = {0, 2, 4};
  }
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
  subject.lane(1, 1).pieces[0].to.offset -= 1;
  subject.expect_flaw("lanes race");
}

TEST(Checker, BlocksInTheWrongPlace) {
  Subject subject({gather, 3, 2}, "direct");
  std::swap(subject.lane(0).pieces[0].to, subject.lane(0).pieces[1].to);
  subject.expect_flaw("wrong result");
}

TEST(Checker, MessagesOfDifferentSizes) {
  Subject subject({bcast, 2, 4}, "tree");
  subject.lane(1).steps[0].length = subject.lane(1).pieces[0].length = 2;
  subject.expect_flaw("differ in size");
}

TEST(Checker, AWritePastTheBuffer) {
  Subject subject({bcast, 2, 4}, "tree");
  subject.lane(1).pieces[0].to.offset = 1;
  subject.expect_flaw("outside its buffer");
}

TEST(Checker, AWriteToTheInput) {
  Subject subject({reduce, 2, 4}, "tree");
  subject.lane(0).pieces[0].to.buffer = Buffer::input;
  subject.expect_flaw("input is written");
}

TEST(Checker, APipelineThatSendsTooEarly) {
  Subject subject({bcast, 3, 4}, "pipelined");
  Lane& middle = subject.lane(1);
  middle.steps[1].trails_end = 0;
  std::swap(middle.steps[0], middle.steps[1]);
  middle.round_starts = {0, 1, 2};
  subject.expect_flaw("nobody has written");
}

TEST(Checker, ARelayWhoseResultIsNeededAgain) {
  Subject subject({allreduce, 4, 4}, "doubling");
  std::vector<Step>& steps = subject.lane(0).steps;
  steps[1].relays_to = steps[2].peer;
  subject.expect_flaw("nobody has written");
}

TEST(Checker, ARelayThatIsNotSentOn) {
  Subject subject({reduce, 2, 4}, "tree");
  subject.lane(0).steps[0].relays_to = 1;
  subject.expect_flaw("not sent");
}

TEST(Checker, AFanOutWhoseReadersWaitForEachOther) {
  Subject subject({bcast, 3, 4}, "fan_out");
  Lane& first = subject.lane(1);
  first.steps.push_back({.action = Action::send, .peer = 2});
  Lane& second = subject.lane(2);
  second.steps.insert(second.steps.begin(), {.action = Action::receive, .peer = 1});
  first.round_starts = second.round_starts = {0, 1, 2};
  subject.expect_flaw("deadlock");
  subject.lane(0).steps[1].fans_out = false;
  EXPECT_NO_THROW(check(subject.calls.shapes(), subject.plans));
}

TEST(Checker, ABarrierThatEndsEarly) {
  Subject subject({barrier, 4, 0}, "dissemination");
  for (const int rank : all_ranks(4)) subject.lane(rank).round_starts.pop_back();
  subject.expect_flaw("early");
}

// Proves a building block that is in no registry, as its author would.
void prove_block(const Scenario& scenario, decltype(BuildingBlock::write) write, int lanes = 1) {
  const BuildingBlock block{"trial", scenario.collective, write, nullptr};
  const Grid grid(Topology::flat(scenario.ranks), all_ranks(scenario.ranks));
  const Recipe recipe(lanes, {.middle = {{&block, grid.whole(Axis::all)}}});
  prove(Calls(scenario), grid, {&catalogue()[0], recipe, 0});
}

auto is_refused_with(const char* cause, const char* cure) {
  return testing::ThrowsMessage<std::logic_error>(
      testing::AllOf(testing::HasSubstr(cause), testing::HasSubstr(cure)));
}

void signal_down_a_tree(const Task& task, Script& script) {
  const int own = task.line.position();
  if (own > 0) script.round(as_signal(core::receive({}, (own - 1) / 2)));
  script.round();
  for (const int child : {2 * own + 1, 2 * own + 2}) {
    if (child < task.line.size()) script.add(as_signal(core::send({}, child)));
  }
}

void signal_up_a_tree(const Task& task, Script& script) {
  signal_down_a_tree(task, script);
  script = std::move(script).reversed(Action::receive);
}

TEST(Checker, ABarrierMayBeATreeButNotHalfOfOne) {
  for (int ranks = 2; ranks <= 20; ++ranks) {
    EXPECT_NO_THROW(prove_block({barrier, ranks, 0}, [](const Task& task, Script& script) {
      signal_up_a_tree(task, script);
      signal_down_a_tree(task, script);
    }));
    for (const auto half : {signal_up_a_tree, signal_down_a_tree}) {
      EXPECT_THAT(
          [&] {
            prove_block({barrier, ranks, 0}, half);
          },
          is_refused_with("early", "no chain of signals"));
    }
  }
}

TEST(Checker, ASignalTellsNothingOfItsOwnRound) {
  const auto ring = [](const Task& task, Script& script) {
    script.round(as_signal(core::receive({}, task.line.previous())),
                 as_signal(core::send({}, task.line.next())));
  };
  EXPECT_THAT([&] { prove_block({barrier, 3, 0}, ring); }, is_refused_with("early", "from rank 1"));
}

TEST(Checker, ACopyThatIsReversed) {
  const auto through_spare = [](const Task& task, Script& script) {
    if (task.line.position() == 0) return script.round(core::send(task.whole, 1));
    const Range spare = script.spare(task.whole);
    script.round(core::receive(spare, 0));
    script.round(core::copy(spare, task.whole));
  };
  EXPECT_NO_THROW(prove_block({bcast, 2, 4}, through_spare));
  EXPECT_THAT(
      [&] {
        prove_block({reduce, 2, 4}, through_spare);
      },
      is_refused_with("cannot be reversed", "only send and receive"));
}

void swap_and_combine(const Task& task, Script& script) {
  const Range theirs = script.spare(task.whole);
  script.round(core::send(task.whole, task.line.next()), core::receive(theirs, task.line.next()));
  script.combine(task.whole, theirs, task.line.position() == 1);
}

TEST(Checker, SpareSpaceThatTwoLanesShare) {
  const auto in_new_script = [](const Task& task, Script& script) {
    Script inner;
    swap_and_combine(task, inner);
    script.append(std::move(inner));
  };
  EXPECT_NO_THROW(prove_block({allreduce, 2, 4}, swap_and_combine, 2));
  EXPECT_THAT(
      [&] {
        prove_block({allreduce, 2, 4}, in_new_script, 2);
      },
      is_refused_with("share spare space", "call spare() on the script"));
}

TEST(Checker, TwoMessagesToOnePeerInARound) {
  const auto in_halves = [](const Task& task, Script& script) {
    const auto move = task.line.position() == 0 ? core::send : core::receive;
    script.round(move(Range{0, 1}, task.line.next()), move(Range{0, 1}, task.line.next()));
  };
  EXPECT_THAT(
      [&] {
        prove_block({bcast, 2, 4}, in_halves);
      },
      is_refused_with("two messages to rank 1", "use two rounds"));
}

template <int kAhead>
void through_spare_like(const Task& task, Script& script) {
  const int own = task.line.position();
  const Range spare = script.spare(task.blocks[(own + kAhead) % 2]);
  script.round(core::send(task.blocks[own], 1 - own), core::receive(spare, 1 - own));
  script.round(core::copy(spare, task.blocks[1 - own]));
}

// With equal counts this is right, so only a proof for every length can refuse it.
TEST(Checker, SpareSpaceThatIsLikeAnotherBlock) {
  const Grid grid(Topology::flat(2), all_ranks(2));
  const auto prove_with = [&](Collective collective, decltype(BuildingBlock::write) write) {
    const BuildingBlock block{"trial", allgather, write, nullptr};
    const Candidate trial{&catalogue()[0], {{.cuts = {{&block, grid.whole(Axis::all)}}}}, 0};
    const std::vector<Shape> shapes(2, {.collective = collective});
    const std::vector plans{make_plan(trial, shapes[0], grid, 0, kChunkBytes),
                            make_plan(trial, shapes[1], grid, 1, kChunkBytes)};
    check_every_length(shapes, plans);
  };
  EXPECT_NO_THROW(prove_with(allgatherv, through_spare_like<1>));
  EXPECT_NO_THROW(prove_with(allgather, through_spare_like<0>));
  EXPECT_THAT([&] { prove_with(allgatherv, through_spare_like<0>); },
              is_refused_with("another size", "spare space that is like it"));
}

TEST(Checker, CombiningWithWhatIsNotSpareSpace) {
  const auto with_itself = [](const Task& task, Script& script) {
    script.combine(task.whole, task.whole.ranges()[0], false);
  };
  EXPECT_THAT(
      [&] {
        prove_block({allreduce, 2, 4}, with_itself);
      },
      is_refused_with("wrong operand", "pass spare space"));
}

}  // namespace
}  // namespace icc::core
