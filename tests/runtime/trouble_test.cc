// Stuck calls, failed allocations, far displacements and reproducible sums.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <bit>

#include "icc/ops/builtin.h"
#include "icc/transport/p2p/host_calls.h"
#include "tests/runtime/allocations.h"
#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

using testing::HasSubstr;

void sum(Communicator& comm, Collective collective, const std::vector<double>& input,
         std::vector<double>& output, int root = 0) {
  comm.run(collective, [&](Call& call) {
    call.shape.root = root;
    call.shape.bytes = 8 * std::ssize(input);
    call.input = input.data();
    call.output = output.data();
    call.reduction = *builtin_reduction(Element::float64, Operator::sum);
  });
}

TEST(Reproducible, OneBitPatternAtEveryPositionLengthAndRoot) {
  const std::array<double, 4> values{1e16, 1, -1e16, 1};
  for (const char* topology : {"auto", "mesh:2x2"}) {
    const auto world = world_with({{"ICC_REPRODUCIBLE", "1"}, {"ICC_TOPOLOGY", topology}});
    for (const int count : {1, 1000, 1'000'000}) {
      const std::vector<double> input(count, values[world->rank()]);
      const std::vector<double> expected(count, (values[0] + values[1]) + (values[2] + values[3]));
      std::vector<double> output(count, -1);
      sum(world->communicator(), Collective::allreduce, input, output);
      EXPECT_TRUE(output == expected) << count;
      for (const int root : all_ranks(4)) {
        output.assign(count, -1);
        sum(world->communicator(), Collective::reduce, input, output, root);
        EXPECT_TRUE(world->rank() != root || output == expected) << count;
      }
    }
  }
}

TEST(Sizes, DisplacementsPast32Bits) {
  const auto world = world_with({});
  constexpr std::int64_t kApart = (std::int64_t{1} << 32) + 8;
  const std::size_t span = kApart * world->size();
  void* const sparse = mmap(nullptr, span, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(sparse, MAP_FAILED);
  const std::vector<std::int64_t> own(3000, world->rank() + 1);
  std::vector<Range> blocks;
  for (const int rank : all_ranks(world->size()))
    blocks.push_back({rank * kApart, 8 * std::ssize(own)});
  world->communicator().run(Collective::allgatherv, [&](Call& call) {
    call.shape.bytes = blocks[0].length;
    call.shape.output_blocks = blocks;
    call.input = own.data();
    call.output = sparse;
  });
  for (const int rank : all_ranks(world->size())) {
    const std::int64_t* const block = static_cast<std::int64_t*>(sparse) + rank * kApart / 8;
    EXPECT_EQ(std::count(block, block + own.size(), rank + 1), std::ssize(own));
  }
  munmap(sparse, span);
}

// Each allocation of a first call fails in turn, on one rank.
TEST(Memory, AFailedAllocationIsAnErrorAndNeverAWrongAnswerLater) {
  const auto world = world_with({{"ICC_TIMEOUT", "0.05"}, {"ICC_ALGORITHM", "pipelined"}});
  const std::vector<double> first(20'000, 1);
  const std::vector<double> second(20'000, 2);
  std::vector<double> output(20'000);
  testing::internal::CaptureStderr();
  int failures = 0;
  for (int after = 0; failures == after / 9; after += 9) {
    const auto cold = world_with({{"ICC_TIMEOUT", "0.05"}, {"ICC_ALGORITHM", "pipelined"}});
    Communicator* const comm = &cold->communicator();  // It has no plans yet.
    bool failed = false;
    for (const auto* input : {&first, &second}) {
      try {
        if (input == &first && world->rank() == 3) test::fail_allocation(after);
        sum(*comm, Collective::scan, *input, output);
        test::fail_allocation(-1);
        EXPECT_EQ(std::ranges::count(output, input->front() * (world->rank() + 1)),
                  std::ssize(output));
      } catch (const std::bad_alloc&) {
        failed = true;
      } catch (const Failure&) {
        continue;
      }
    }
    failures += test::host_sum(failed ? 1 : 0);
  }
  testing::internal::GetCapturedStderr();
  EXPECT_GT(failures, 1);
}

TEST(Timeout, OneRankReportsAndAllThatWaitGetTheError) {
  for (const int count : {1, 100'000}) {
    const auto world = world_with({{"ICC_TIMEOUT", "0.2"}, {"ICC_ALGORITHM", "doubling"}});
    const std::vector<double> input(count);
    std::vector<double> output(count);
    test::host_sum(0);
    testing::internal::CaptureStderr();
    for (const Code expected : {Code::timeout, Code::mismatch}) {
      if (world->rank() == 2) break;
      try {
        sum(world->communicator(), Collective::allreduce, input, output);
        ADD_FAILURE() << "the call ended without rank 2";
      } catch (const Failure& failure) {
        EXPECT_EQ(failure.code(), expected);
      }
    }
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(test::host_sum(printed.empty() ? 0 : 1), 1);
    if (printed.empty()) continue;
    EXPECT_THAT(printed, testing::StartsWith(
                             "icc: allreduce of " + std::to_string(8 * count) +
                             " bytes on the communicator of world ranks 0, 1, 2, 3 timed out"));
    EXPECT_THAT(printed, HasSubstr(" of 2 of 'doubling', waiting for world rank "));
    if (world->rank() == 0) {
      EXPECT_THAT(printed, HasSubstr("in round 2 of 2 of 'doubling', waiting for world rank 2;"));
    }
  }
}

}  // namespace
}  // namespace icc::core
