// Fan-outs and relays: right at every length, and harmless when a reader is slow or wrong.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "icc/ops/builtin.h"
#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

using enum Collective;

constexpr const char* kBoth = "bcast:fan_out;shared_slices";

// Collective, once no call is under way.
int fifos_in_use(World& world) {
  test::host_sum(0);
  const Node& node = *world.engine().node();
  int count = 0;
  for (int index = 0; index < Node::kFifos; ++index)
    count += node.fifo(node.rank(), index).users != 0 ? 1 : 0;
  return test::host_sum(count);
}

void expect_right_answers(World& world) {
  unsigned seed = 0;
  for (const Collective collective :
       {bcast, reduce, allreduce, allgatherv, reduce_scatter_block, reduce_scatter}) {
    for (const int slice : {1024, 1025, 5000, 32768, 32769}) {
      const int count = slice * (has_one_vector(collective) ? world.size() : 1);
      const int root = static_cast<int>(++seed % world.size());
      const Scenario scenario{collective, world.size(), count, root, seed % 2 == 0, true, 8, seed};
      EXPECT_EQ(run_and_compare(world.communicator(), scenario), "");
    }
  }
}

void describe_bcast(Call& call, std::vector<char>& data) {
  call.shape.bytes = std::ssize(data);
  call.output = data.data();
}

TEST(SharedFifos, AreRightAtTheEdgesOfTheirLengthsAndAreAllFreedAgain) {
  const auto world = world_with({{"ICC_ALGORITHM", kBoth}});
  expect_right_answers(*world);
  EXPECT_EQ(fifos_in_use(*world), 0);
}

TEST(SharedFifos, RanksWithNoneFreeMixWithTheOthers) {
  const auto world = world_with({{"ICC_ALGORITHM", kBoth}});
  for (int index = 0; world->rank() % 2 == 1 && index < Node::kFifos; ++index)
    world->engine().node()->take_fifo();
  expect_right_answers(*world);
}

TEST(SharedFifos, ABcastIsWrittenOnce) {
  const auto world = world_with({});
  std::vector<char> data(100'000, world->rank() == 0 ? 'a' : 'b');
  const auto broadcast = [&] {
    world->communicator().run(bcast, [&](Call& call) { describe_bcast(call, data); });
  };
  if (world->rank() == 0) broadcast();
  EXPECT_EQ(fifos_in_use(*world), 1);
  if (world->rank() != 0) broadcast();
  EXPECT_EQ(std::ranges::count(data, 'a'), std::ssize(data));
}

TEST(SharedFifos, ARelayStaysInTheFifoWhereItBegan) {
  const auto world = world_with({{"ICC_ALGORITHM", "shared_slices"}});
  const int slice = 4000;
  std::vector<double> input(static_cast<std::size_t>(slice) * world->size(), world->rank() + 1);
  std::vector<double> output(slice);
  world->communicator().run(reduce_scatter_block, [&](Call& call) {
    call.shape.bytes = 8L * slice;
    call.input = input.data();
    call.output = output.data();
    call.reduction = *builtin_reduction(Element::float64, Operator::sum);
  });
  const double total = world->size() * (world->size() + 1) / 2.0;
  EXPECT_EQ(std::ranges::count(output, total), slice);
  // It has all but the last rank's share, which is that of the rank before its owner.
  const Fifo& own = world->engine().node()->fifo(world->rank(), 0);
  const int last = (world->rank() + 1) % world->size();
  EXPECT_EQ(fifos_in_use(*world), 0);
  EXPECT_EQ(*reinterpret_cast<const double*>(own.slots.data()), total - (last + 1));
}

TEST(SharedFifos, ASlowReaderHoldsUpNoOtherCommunicator) {
  const auto slow = world_with({});
  const auto other = world_with({});
  ASSERT_EQ(&slow->engine(), &other->engine());
  std::vector<char> data(100'000);
  const auto fill_every_fifo = [&] {
    for (int turn = 0; turn < Node::kFifos; ++turn) {
      std::ranges::fill(data, slow->rank() == 0 ? turn : -1);
      slow->communicator().run(bcast, [&](Call& call) { describe_bcast(call, data); });
      EXPECT_EQ(std::ranges::count(data, turn), std::ssize(data));
    }
  };
  if (slow->rank() != 2) fill_every_fifo();
  EXPECT_EQ(fifos_in_use(*slow), Node::kFifos);
  expect_right_answers(*other);
  if (slow->rank() == 2) fill_every_fifo();
  EXPECT_EQ(fifos_in_use(*slow), 0);
}

TEST(SharedFifos, ATimeOutNamesTheReaderThatNeverCame) {
  const auto world = world_with({{"ICC_TIMEOUT", "0.5"}});
  testing::internal::CaptureStderr();
  test::host_sum(0);
  if (world->rank() != 3) {
    EXPECT_THROW(run_and_compare(world->communicator(), {allgather, world->size(), 50'000}),
                 Failure);
  }
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(test::host_sum(printed.empty() ? 0 : 1), 1);
  if (!printed.empty()) {
    EXPECT_THAT(printed, testing::HasSubstr("waiting for world rank 3;"));
  }
}

TEST(SharedFifos, AReaderOfAnotherLengthEndsTheCallEverywhere) {
  const auto world = world_with({{"ICC_ALGORITHM", kBoth}});
  std::vector<char> data((1 << 20) - (world->rank() == 3 ? 8 : 0));
  EXPECT_THROW(world->communicator().run(bcast, [&](Call& call) { describe_bcast(call, data); }),
               Failure);
  test::host_sum(0);
}

}  // namespace
}  // namespace icc::core
