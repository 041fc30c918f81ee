// Plans, tags and errors over many calls.

#include "icc/runtime/communicator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "icc/ops/builtin.h"
#include "tests/runtime/allocations.h"
#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

template <typename Body>
Code code_of(Body body) {
  try {
    body();
    return Code::ok;
  } catch (const Failure& failure) {
    return failure.code();
  }
}

void bcast(Communicator& comm, std::span<std::int64_t> values, int root = 0) {
  comm.run(Collective::bcast, [&](Call& call) {
    call.shape.root = root;
    call.shape.bytes = static_cast<std::int64_t>(values.size_bytes());
    call.output = values.data();
  });
}

TEST(Communicator, AWarmCallAllocatesNothing) {
  const auto world = world_with({});
  std::vector<std::int64_t> input(1 << 20);
  std::vector<std::int64_t> output(1 << 20);
  std::deque<Calls> calls;
  for (const Collective collective : all_collectives()) {
    for (const int count : {2, 100'000})
      calls.emplace_back(Scenario{collective, world->size(), count});
  }
  const auto run_all = [&] {
    for (const Calls& each : calls) {
      const Shape& shape = each.shapes()[world->rank()];
      world->communicator().run(shape.collective, [&](Call& call) {
        call = {shape, input.data(), output.data()};
        if (reduces(shape.collective))
          call.reduction = *builtin_reduction(Element::int64, Operator::sum);
      });
    }
  };
  const std::int64_t at_start = test::allocations();
  for (int round = 0; round < 10; ++round) run_all();  // More than an epoch.
  const std::int64_t when_warm = test::allocations();
  for (int round = 0; round < 10; ++round) run_all();
  EXPECT_GT(when_warm, at_start);
  EXPECT_EQ(test::allocations(), when_warm);
}

std::int64_t all_plans_built(World& world) {
  std::int64_t plans = 0;
  for (const Collective collective : all_collectives())
    plans += world.plans().plans_built(collective);
  return plans;
}

TEST(Communicator, NewLengthsAndCountsShareAFewPlans) {
  const auto world = world_with({});
  for (const Collective collective : all_collectives()) {
    for (unsigned seed = 0; seed < 100; ++seed) {
      const Scenario scenario{
          .collective = collective, .ranks = world->size(), .count = 700 + seed, .seed = seed};
      ASSERT_EQ(run_and_compare(world->communicator(), scenario), "") << describe(scenario);
    }
    EXPECT_GE(world->plans().plans_built(collective), 1);
    EXPECT_LE(world->plans().plans_built(collective), has_uneven_blocks(collective) ? 8 : 2)
        << name_of(collective);
  }
}

TEST(Communicator, ANewLengthOfAKnownClassAllocatesNothing) {
  const auto world = world_with({});
  std::vector<std::int64_t> values(4096);
  const auto run = [&](std::size_t count) {
    for (int root = 0; root < world->size(); ++root)
      bcast(world->communicator(), {values.data(), count}, root);
  };
  for (int call = 0; call < 300; ++call) run(values.size());
  const std::int64_t when_warm = test::allocations();
  for (std::size_t count = 3600; count < values.size(); count += 7) run(count);
  EXPECT_EQ(test::allocations(), when_warm);
}

TEST(Communicator, OneOfAKnownGroupStartsWarm) {
  const auto world = world_with({});
  sum_over(world->communicator(), 1);
  const std::int64_t built = all_plans_built(*world);
  for (int turn = 0; turn < 3; ++turn) {
    const auto child =
        world->communicator().connect_child(MPI_COMM_WORLD, MPI_COMM_WORLD, turn == 0);
    ASSERT_NE(child, nullptr);
    EXPECT_EQ(sum_over(*child, turn), turn * world->size());
  }
  EXPECT_EQ(all_plans_built(*world), built);
}

TEST(Communicator, TheCacheIsBoundedAndAPlanInUseOutlivesIt) {
  const auto world = world_with({});
  std::int64_t value = world->rank() == 0 ? 7 : 0;
  Operation pending;
  world->communicator().start(pending, Collective::bcast, [&](Call& call) {
    call.shape.bytes = sizeof value;
    call.output = &value;
  });

  // Each threshold is a choice of its own.
  PlanCache& plans = world->plans();
  const auto group = plans.group_of(world->communicator().members());
  const std::vector<Address> addresses(world->size(), {0, kOnAnotherNode, 0});
  int times_emptied = 0;
  for (std::int64_t call = 0; times_emptied < 2; ++call) {
    const std::int64_t before = plans.bytes_held();
    const Shape shape{.collective = Collective::scan, .bytes = std::int64_t{1} << call % 40};
    plans.find(*group, shape, shape.bytes, call, {MPI_COMM_NULL, nullptr, addresses, 0, 0, 0});
    ASSERT_LE(plans.bytes_held(), plans.most_bytes() + (64 << 10));
    times_emptied += plans.bytes_held() < before ? 1 : 0;
  }
  world->communicator().backlog().wait(pending);
  EXPECT_EQ(value, 7);
  EXPECT_EQ(sum_over(world->communicator(), 1), world->size());
}

TEST(Communicator, PlansThatDifferOnlyInCountsAreNotConfused) {
  const auto world = world_with({});
  for (unsigned seed = 0; seed < 200; ++seed) {
    const unsigned recurring = seed % 2 == 0 ? seed : seed % 7;
    const Scenario scenario{
        .collective = Collective::alltoallv, .ranks = world->size(), .count = 3, .seed = recurring};
    EXPECT_EQ(run_and_compare(world->communicator(), scenario), "");
  }
}

TEST(Communicator, TagsWrapAround) {
  const auto world = world_with({{"ICC_TAG_LIMIT", "32767"}});
  for (int call = 0; call < 9000; ++call) {
    ASSERT_EQ(sum_over(world->communicator(), call), call * world->size());
  }
}

TEST(Communicator, ARootRunsAtMostOneEpochAhead) {
  const auto world = world_with({});
  if (world->size() == 1) return;
  const int last = world->size() - 1;
  const int epoch = world->engine().tags().calls_per_range();
  MPI_Request news = MPI_REQUEST_NULL;
  if (world->rank() == last) {
    MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &news);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    int heard = 0;
    MPI_Test(&news, &heard, MPI_STATUS_IGNORE);
    EXPECT_EQ(heard, 0);
  }
  for (std::int64_t call = 0; call < 4 * epoch; ++call) {
    std::int64_t value = world->rank() == 0 ? call : -1;
    bcast(world->communicator(), {&value, 1});
    ASSERT_EQ(value, call);
    if (call == epoch && world->rank() == 0)
      MPI_Isend(nullptr, 0, MPI_INT, last, 0, MPI_COMM_WORLD, &news);
  }
  test::host_wait(news);
}

TEST(Communicator, AMistakeOfAllRanksLeavesItUsable) {
  const auto world = world_with({{"ICC_TAG_LIMIT", "32767"}});
  for (std::int64_t call = 0; call < 20; ++call) {
    EXPECT_EQ(code_of([&] {
                bcast(world->communicator(), {&call, 1}, world->size());
              }),
              Code::root);
    EXPECT_EQ(sum_over(world->communicator(), call), call * world->size());
  }
}

// The last rank misses a message. Its tag must never come round to a later call.
void expect_right_answers_then_an_error(const std::function<void(Communicator&)>& miss_a_bcast) {
  const auto world = world_with({{"ICC_TAG_LIMIT", "32767"}, {"ICC_ALGORITHM", "bcast:pipelined"}});
  if (world->size() == 1) return;
  Communicator& comm = world->communicator();
  std::int64_t stale = 666;
  if (comm.rank() == comm.size() - 1) {
    miss_a_bcast(comm);
  } else {
    bcast(comm, {&stale, 1});
  }
  Code code = Code::ok;
  for (std::int64_t call = 0; call < 20; ++call) {
    std::int64_t value = comm.rank() == 0 ? call : -1;
    code = code_of([&] { bcast(comm, {&value, 1}); });
    EXPECT_TRUE(code != Code::ok || value == call);
  }
  EXPECT_EQ(code, Code::mismatch);
  if (comm.rank() == comm.size() - 1 && world->engine().node() == nullptr) {
    MPI_Recv(&stale, 8, MPI_BYTE, comm.rank() - 1, kFewestLanes, world->engine().channel(),
             MPI_STATUS_IGNORE);
  }
}

TEST(Communicator, OneRanksRefusalNeverFeedsALaterCall) {
  expect_right_answers_then_an_error(
      [](Communicator& comm) { EXPECT_EQ(code_of([&] { bcast(comm, {}, -1); }), Code::root); });
}

TEST(Communicator, OneRanksZeroCountNeverFeedsALaterCall) {
  expect_right_answers_then_an_error([](Communicator& comm) { bcast(comm, {}); });
}

TEST(Communicator, AMessageOfAnotherSizeIsAnError) {
  // MPICH reports a request's error to the world's handler, whichever communicator it is on.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (const int count : {1, 3}) {
    const auto world = world_with({{"ICC_ALGORITHM", "bcast:pipelined"}});
    const bool is_odd_one = world->rank() > 0 && world->rank() == world->size() - 1;
    std::vector<std::int64_t> values(is_odd_one ? count : 2);
    EXPECT_EQ(code_of([&] { bcast(world->communicator(), values); }),
              is_odd_one ? Code::unequal_counts : Code::ok);
  }
}

TEST(Communicator, AnUnfitAlgorithmWarnsOnce) {
  const auto world = world_with({{"ICC_ALGORITHM", "bruck"}});
  testing::internal::CaptureStderr();
  for (int count = 1; count < 4; ++count) {
    EXPECT_EQ(run_and_compare(world->communicator(), {Collective::allreduce, world->size(), count}),
              "");
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            world->rank() != 0 ? ""
                               : "icc: ICC_ALGORITHM asks for 'bruck', which has no form for this "
                                 "allreduce; the automatic choice runs instead\n");
}

// With so few tags, each range is soon another communicator's.
TEST(Tags, ComeBackFromRanksThatFreeInAnyOrder) {
  const auto world = world_with({{"ICC_TAG_LIMIT", "32767"}});
  for (int round = 0; round < 3; ++round) {
    std::vector<std::unique_ptr<Communicator>> held(world->engine().tags().ranges() - 2);
    for (auto& comm : held) comm = Communicator::adopt(*world, MPI_COMM_WORLD);
    EXPECT_EQ(code_of([&] { Communicator::adopt(*world, MPI_COMM_WORLD); }), Code::limit);
    EXPECT_EQ(sum_over(*held.back(), 1), world->size());
    if (world->rank() == 0) std::ranges::reverse(held);
  }
}

TEST(Tags, AStrayMessageDoesNotReachTheNextWorld) {
  for (std::int64_t round = 0; round < 4; ++round) {
    const auto world = world_with({{"ICC_TRANSPORT", "p2p"}, {"ICC_ALGORITHM", "bcast:pipelined"}});
    std::int64_t value = world->rank() == 0 ? round : -1;
    if (round == 0 && world->rank() == world->size() - 1) continue;
    bcast(world->communicator(), {&value, 1});
    EXPECT_EQ(value, round);
  }
}

TEST(Tags, AStrayMessageInARowRetiresItsParentsId) {
  const auto world = world_with({{"ICC_TRANSPORT", "p2p"}, {"ICC_ALGORITHM", "bcast:pipelined"}});
  if (world->size() == 1 || world->engine().tags().calls_per_line() == 0) return;
  // Enough for the quarantine to give ids back.
  for (std::int64_t round = 0; round < 260; ++round) {
    const auto parent = Communicator::adopt(*world, MPI_COMM_WORLD);
    if (round == 255 && world->rank() == world->size() - 1) continue;
    std::int64_t value = world->rank() == 0 ? round : -1;
    bcast(*parent->line(false), {&value, 1});
    ASSERT_EQ(value, round);
  }
}

TEST(Tags, RowsAndColumnsLeaveEnoughRanges) {
  for (int bits = 21; bits <= 31; ++bits) {
    const auto highest = static_cast<int>((1L << bits) - 1);
    const TagSpace space(highest);
    EXPECT_GE(space.ranges(), 1 << 17);
    EXPECT_LE(long{space.ranges()} * space.tags_per_range() - 1, highest);
    EXPECT_EQ(space.calls_per_line() > 0, bits >= 28);
  }
}

TEST(Tags, RunOutAndComeBack) {
  TagSpace space(32767);
  std::vector<ContextId> held(space.ranges());
  for (ContextId& range : held) range = space.reserve();
  EXPECT_EQ(space.first_tag(held.back().index()) + space.calls_per_range() * kFewestLanes, 32768);
  EXPECT_EQ(space.reserve().index(), ContextId::kNone);
  held[5].retire();
  held[5] = {};
  held[9] = {};
  EXPECT_EQ(space.reserve().index(), 9);
}

}  // namespace
}  // namespace icc::core
