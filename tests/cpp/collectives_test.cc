// Every collective of the C++ interface, in every form, against serial results.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <string>

#include "tests/cpp/fixture.h"

namespace icc::test {
namespace {

constexpr long kUntouched = -1;

Longs blank(long length) { return Longs(length, kUntouched); }

// Elements `first` onwards of a rank's data.
Longs data_of(int rank, long length, long first = 0) {
  Longs values(length);
  std::iota(values.begin(), values.end(), (rank + 1) * 1'000'000L + first);
  return values;
}

// The sum of the data of the first `ranks` ranks.
Longs sum_of(int ranks, long length, long first = 0) {
  Longs total(length);
  for (int rank = 0; rank < ranks; ++rank) {
    const Longs term = data_of(rank, length, first);
    for (long index = 0; index < length; ++index) total[index] += term[index];
  }
  return total;
}

Longs joined(int ranks, auto block_of) {
  Longs all;
  for (int rank = 0; rank < ranks; ++rank) {
    const Longs block = block_of(rank);
    all.insert(all.end(), block.begin(), block.end());
  }
  return all;
}

long total_before(const Longs& counts, int rank) {
  return std::accumulate(counts.begin(), counts.begin() + rank, 0L);
}

// `out` is put back as it was after each run.
void expect_result(const char* form, Longs& out, const Longs& before, const Longs& expected) {
  EXPECT_EQ(out, expected) << form;
  std::copy(before.begin(), before.end(), out.begin());
}

void expect_plan_result(const char* form, Plan plan, Longs& out, const Longs& expected) {
  const Longs before = out;
  for (int round = 0; round < 2; ++round) {
    plan.start();
    plan.wait();
    expect_result(form, out, before, expected);
  }
}

#define EXPECT_IN_EVERY_FORM(out, expected, name, ...)                                       \
  do {                                                                                       \
    const Longs before = out;                                                                \
    const Longs& wanted = expected;                                                          \
    world.name(__VA_ARGS__);                                                                 \
    expect_result(#name "(" #__VA_ARGS__ ")", out, before, wanted);                          \
    world.i##name(__VA_ARGS__).wait();                                                       \
    expect_result("i" #name "(" #__VA_ARGS__ ")", out, before, wanted);                      \
    expect_plan_result(#name "_plan(" #__VA_ARGS__ ")", world.name##_plan(__VA_ARGS__), out, \
                       wanted);                                                              \
  } while (false)

class Collectives : public Cpp, public testing::WithParamInterface<long> {
 protected:
  Collectives() {
    for (int other = 0; other < ranks; ++other) counts.push_back(count_of(other));
  }

  // Uneven, and nothing for rank 1.
  long count_of(int other) const { return other == 1 ? 0 : length + other; }

  const long length = GetParam();
  const int root = last;
  const bool is_root = rank == root;
  const Longs own = data_of(rank, length);
  Longs counts;
};

INSTANTIATE_TEST_SUITE_P(Lengths, Collectives, testing::Values(0, 3, 9001));

TEST_P(Collectives, Bcast) {
  Longs values = own;
  EXPECT_IN_EVERY_FORM(values, data_of(root, length), bcast, values, root);
}

TEST_P(Collectives, Allreduce) {
  Longs values = own;
  Longs out = blank(length);
  EXPECT_IN_EVERY_FORM(values, sum_of(ranks, length), allreduce, values, sum);
  EXPECT_IN_EVERY_FORM(out, sum_of(ranks, length), allreduce, own, out, sum);
}

TEST_P(Collectives, Reduce) {
  Longs values = own;
  Longs out = blank(is_root ? length : 0);
  EXPECT_IN_EVERY_FORM(values, is_root ? sum_of(ranks, length) : own, reduce, values, sum, root);
  EXPECT_IN_EVERY_FORM(out, sum_of(ranks, std::ssize(out)), reduce, own, out, sum, root);
}

TEST_P(Collectives, Scan) {
  Longs values = own;
  Longs out = blank(length);
  EXPECT_IN_EVERY_FORM(values, sum_of(rank + 1, length), scan, values, sum);
  EXPECT_IN_EVERY_FORM(out, sum_of(rank + 1, length), scan, own, out, sum);
}

TEST_P(Collectives, Exscan) {
  Longs values = own;
  Longs out = blank(length);
  EXPECT_IN_EVERY_FORM(values, rank > 0 ? sum_of(rank, length) : own, exscan, values, sum);
  EXPECT_IN_EVERY_FORM(out, rank > 0 ? sum_of(rank, length) : blank(length), exscan, own, out, sum);
}

TEST_P(Collectives, ReduceScatterBlock) {
  const Longs in = data_of(rank, length * ranks);
  const Longs expected = sum_of(ranks, length, length * rank);
  Longs out = blank(length);
  EXPECT_IN_EVERY_FORM(out, expected, reduce_scatter_block, in, out, sum);
  EXPECT_EQ(world.reduce_scatter_block(in, sum), expected);
}

TEST_P(Collectives, ReduceScatter) {
  const Longs in = data_of(rank, total_before(counts, ranks));
  const Longs expected = sum_of(ranks, counts[rank], total_before(counts, rank));
  Longs out = blank(counts[rank]);
  EXPECT_IN_EVERY_FORM(out, expected, reduce_scatter, in, out, counts, sum);
  EXPECT_EQ(world.reduce_scatter(in, counts, sum), expected);
}

TEST_P(Collectives, GatherAndAllgather) {
  const Longs all = joined(ranks, [&](int from) { return data_of(from, length); });
  const Longs at_root = is_root ? all : Longs();
  Longs out = blank(std::ssize(at_root));
  EXPECT_IN_EVERY_FORM(out, at_root, gather, own, out, root);
  EXPECT_EQ(world.gather(own, root), at_root);

  out = blank(length * ranks);
  EXPECT_IN_EVERY_FORM(out, all, allgather, own, out);
  EXPECT_EQ(world.allgather(own), all);

  const std::span in_place = std::span(out).subspan(length * rank, length);
  std::copy(own.begin(), own.end(), in_place.begin());
  EXPECT_IN_EVERY_FORM(out, all, allgather, in_place, out);
}

TEST_P(Collectives, GathervAndAllgatherv) {
  const Longs in = data_of(rank, counts[rank]);
  const Longs all = joined(ranks, [&](int from) { return data_of(from, counts[from]); });
  const Longs at_root = is_root ? all : Longs();
  Longs out = blank(std::ssize(at_root));
  EXPECT_IN_EVERY_FORM(out, at_root, gatherv, in, out, is_root ? counts : Blocks(), root);
  EXPECT_EQ(world.gatherv(in, root), at_root);

  out = blank(std::ssize(all));
  EXPECT_IN_EVERY_FORM(out, all, allgatherv, in, out, counts);
  EXPECT_EQ(world.allgatherv(in), all);
}

TEST_P(Collectives, DisplacedBlocksLeaveTheirGapsAlone) {
  const long stride = length + ranks;
  const Longs in = data_of(rank, counts[rank]);
  std::vector<int> backwards(ranks);
  for (int other = 0; other < ranks; ++other) backwards[other] = (last - other) * stride;
  const Longs expected = joined(ranks, [&](int place) {
    Longs block = data_of(last - place, counts[last - place]);
    block.resize(stride, kUntouched);
    return block;
  });
  Longs out = blank(stride * ranks);
  EXPECT_IN_EVERY_FORM(out, expected, allgatherv, in, out, {counts, backwards});
  EXPECT_EQ(world.scatterv(expected, {counts, backwards}, root), in);
}

TEST_P(Collectives, Scatter) {
  const Longs in = data_of(root, is_root ? length * ranks : 0);
  const Longs expected = data_of(root, length, length * rank);
  Longs out = blank(length);
  EXPECT_IN_EVERY_FORM(out, expected, scatter, in, out, root);
  EXPECT_EQ(world.scatter(in, root), expected);
}

TEST_P(Collectives, Scatterv) {
  const Longs in = data_of(root, is_root ? total_before(counts, ranks) : 0);
  const Blocks blocks = is_root ? counts : Blocks();
  const Longs expected = data_of(root, counts[rank], total_before(counts, rank));
  Longs out = blank(counts[rank]);
  EXPECT_IN_EVERY_FORM(out, expected, scatterv, in, blocks, out, root);
  EXPECT_EQ(world.scatterv(in, blocks, root), expected);
}

TEST_P(Collectives, Alltoall) {
  Longs in = data_of(rank, length * ranks);
  const Longs expected =
      joined(ranks, [&](int from) { return data_of(from, length, length * rank); });
  Longs out = blank(length * ranks);
  EXPECT_IN_EVERY_FORM(out, expected, alltoall, in, out);
  EXPECT_IN_EVERY_FORM(in, expected, alltoall, in, in);
  EXPECT_EQ(world.alltoall(in), expected);
}

TEST_P(Collectives, Alltoallv) {
  const Longs in = data_of(rank, total_before(counts, ranks));
  const Longs expected = joined(
      ranks, [&](int from) { return data_of(from, counts[rank], total_before(counts, rank)); });
  Longs out = blank(std::ssize(expected));
  EXPECT_IN_EVERY_FORM(out, expected, alltoallv, in, counts, out, Longs(ranks, counts[rank]));
  EXPECT_EQ(world.alltoallv(in, counts), expected);
}

TEST_F(Cpp, ValuesGoInAndComeOut) {
  const long own = rank + 1;
  Longs all(ranks);
  std::iota(all.begin(), all.end(), 1);
  EXPECT_EQ(world.rank(), rank);
  EXPECT_EQ(world.size(), ranks);
  EXPECT_EQ(world.bcast(own, last), ranks);
  EXPECT_EQ(world.allreduce(own, sum), triangle);
  EXPECT_EQ(world.reduce(own, sum, last).value_or(-1), rank == last ? triangle : -1);
  EXPECT_EQ(world.scan(own, sum), own * (own + 1) / 2);
  EXPECT_EQ(world.exscan(own, sum).value_or(-1), rank > 0 ? own * (own - 1) / 2 : -1);
  EXPECT_EQ(world.gather(own, last), rank == last ? all : Longs());
  EXPECT_EQ(world.allgather(own), all);
}

TEST_F(Cpp, AnyContiguousRangeServes) {
  long plain[2] = {rank + 1, 1};
  world.allreduce(plain, sum);
  EXPECT_EQ(Longs(plain, plain + 2), (Longs{triangle, ranks}));

  std::array<long, 3> array = {1, 1, 1};
  world.iallreduce(std::span(array).subspan(1, 1), sum).wait();
  EXPECT_EQ(Longs(array.begin(), array.end()), (Longs{1, ranks, 1}));

  std::string text = rank == last ? "root" : "leaf";
  world.bcast(text, last);
  EXPECT_EQ(text, "root");
}

// The last rank enters only after all others have seen that theirs is not over.
TEST_F(Cpp, BarriersHoldEveryRankUntilTheLastComes) {
  Plan plan = world.barrier_plan();
  Request request;
  if (rank != last) {
    request = world.ibarrier();
    plan.start();
    EXPECT_FALSE(request.test());
    EXPECT_FALSE(plan.test());
  }
  host_sum(0);
  if (rank == last) {
    request = world.ibarrier();
    plan.start();
  }
  request.wait();
  plan.wait();
  EXPECT_TRUE(request.test());
  EXPECT_TRUE(plan.test());
  world.barrier();
}

}  // namespace
}  // namespace icc::test
