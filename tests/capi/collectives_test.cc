// The collectives that move data, and what all collectives do with bad arguments.
#include <algorithm>
#include <climits>
#include <set>
#include <string>

#include "tests/capi/fixture.h"

namespace icc::test {
namespace {

constexpr int kUntouched = -7;
constexpr long kJunk = -12345;

class Collectives : public Interface {
 protected:
  // Rank r's uneven block is r copies of r. Spread out, they lie in reverse order, with gaps.
  Collectives() {
    for (int owner = 0; owner < size; ++owner) {
      displs.push_back(long{last - owner} * size);
      std::fill_n(spread.begin() + displs.back(), owner, owner);
      packed.insert(packed.end(), owner, owner);
    }
  }

  static Ints blank(std::size_t length) {
    Ints values(length, kUntouched);
    return values;
  }

  Ints pair = counting(2, 2L * rank);
  Ints pairs = counting(2L * size);
  Ints uneven = Ints(rank, rank);
  Longs counts = counting<long>(size);
  Longs displs;
  Ints spread = blank(long{size} * size);
  Ints packed;
};

TEST_F(Collectives, NobodyLeavesABarrierBeforeTheLastArrives) {
  // The last rank arrives only after a synchronous send to rank 0, which has by then posted its
  // receive and entered the barrier: so the wait must also drive the host MPI.
  if (size == 1) GTEST_SKIP();
  int arrived = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Irecv(&arrived, 1, MPI_INT, last, 0, MPI_COMM_WORLD, &request);
  if (rank == last) {
    MPI_Issend(&size, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    host_wait(request);
  }
  EXPECT_OK(iCC_g_Barrier(world));
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  EXPECT_EQ(arrived, rank == 0 ? size : 0);
}

TEST_F(Collectives, BcastCountsInBytes) {
  for (int root = 0; root < size; ++root) {
    Ints values = rank == root ? counting(5, root) : blank(5);
    EXPECT_OK(rank % 2 == 0 ? iCC_g_Bcast(values.data(), 5, iCC_g_INT, root, world)
                            : iCC_g_Bcast(values.data(), 20, iCC_g_BYTE, root, world));
    EXPECT_EQ(values, counting(5, root));
  }
}

TEST_F(Collectives, GatherAndScatterIgnoreWhatMpiDoes) {
  for (const bool separate : {true, false}) {
    Ints all = blank(pairs.size());
    Ints block = blank(2);
    if (rank != last) {
      EXPECT_OK(iCC_g_Gather(pair.data(), 2, iCC_g_INT, nullptr, kJunk, nullptr, last, world));
      EXPECT_OK(iCC_g_Scatter(nullptr, kJunk, nullptr, block.data(), 2, iCC_g_INT, last, world));
      EXPECT_EQ(block, pair);
    } else if (separate) {
      EXPECT_OK(iCC_g_Gather(pair.data(), 2, iCC_g_INT, all.data(), 8, iCC_g_CHAR, last, world));
      EXPECT_OK(iCC_g_Scatter(all.data(), 2, iCC_g_INT, block.data(), 2, iCC_g_INT, last, world));
      EXPECT_EQ(block, pair);
      EXPECT_EQ(all, pairs);
    } else {
      std::ranges::copy(pair, all.end() - 2);
      EXPECT_OK(iCC_g_Gather(in_place, kJunk, nullptr, all.data(), 2, iCC_g_INT, last, world));
      EXPECT_OK(iCC_g_Scatter(all.data(), 2, iCC_g_INT, in_place, kJunk, nullptr, last, world));
      EXPECT_EQ(all, pairs);
    }
  }
}

TEST_F(Collectives, UnevenBlocksSpreadOutOrPacked) {
  const bool root = rank == last;
  long* root_counts = root ? counts.data() : nullptr;
  iCC_g_Datatype root_type = root ? iCC_g_INT : iCC_g_DATATYPE_NULL;
  for (const auto& [places, expected] : {std::pair{displs.data(), spread}, {nullptr, packed}}) {
    Ints all = blank(expected.size());
    EXPECT_OK(iCC_g_Gatherv(uneven.data(), rank, iCC_g_INT, all.data(), root_counts, places,
                            root_type, last, world));
    EXPECT_EQ(all, root ? expected : blank(expected.size()));
    Ints block = blank(rank);
    EXPECT_OK(iCC_g_Scatterv(all.data(), root_counts, places, root_type, block.data(), rank,
                             iCC_g_INT, last, world));
    EXPECT_EQ(block, uneven);
    all = blank(expected.size());
    EXPECT_OK(iCC_g_Allgatherv(uneven.data(), rank, iCC_g_INT, all.data(), counts.data(), places,
                               iCC_g_INT, world));
    EXPECT_EQ(all, expected);
  }
}

TEST_F(Collectives, GathervOfBlocksWhoseSizesOnlyTheRootKnows) {
  const Longs lengths = {1, 0, 1000000};
  Ints expected;
  for (int owner = 0; owner < size; ++owner) {
    counts[owner] = lengths[owner % 3];
    expected.insert(expected.end(), counts[owner], owner);
  }
  Ints mine(counts[rank], rank);
  Ints all = blank(expected.size());
  EXPECT_OK(iCC_g_Gatherv(mine.data(), counts[rank], iCC_g_INT, all.data(),
                          rank == 0 ? counts.data() : nullptr, nullptr, iCC_g_INT, 0, world));
  EXPECT_TRUE(rank != 0 || all == expected);
}

TEST_F(Collectives, AllgatherInPlaceAndWithNegativeDisplacements) {
  Ints all = blank(pairs.size());
  std::ranges::copy(pair, all.begin() + 2L * rank);
  EXPECT_OK(iCC_g_Allgather(in_place, kJunk, nullptr, all.data(), 2, iCC_g_INT, world));
  EXPECT_EQ(all, pairs);

  all = blank(spread.size());
  std::ranges::copy(uneven, all.begin() + displs[rank]);
  for (long& place : displs) place -= std::ssize(all);
  EXPECT_OK(iCC_g_Allgatherv(in_place, kJunk, nullptr, all.data() + all.size(), counts.data(),
                             displs.data(), iCC_g_INT, world));
  EXPECT_EQ(all, spread);
}

TEST_F(Collectives, TheOwnBlockMayLieInsideTheWholeVector) {
  for (const long offset : {0L, 2L * rank}) {
    Ints all = blank(pairs.size());
    int* own = all.data() + offset;
    std::ranges::copy(pair, own);
    EXPECT_OK(iCC_g_Allgather(own, 2, iCC_g_INT, all.data(), 2, iCC_g_INT, world));
    EXPECT_EQ(all, pairs);
    EXPECT_OK(iCC_g_Scatter(all.data(), 2, iCC_g_INT, own, 2, iCC_g_INT, last, world));
    EXPECT_EQ(Ints(own, own + 2), pair);
    EXPECT_OK(iCC_g_Gather(own, 2, iCC_g_INT, all.data(), 2, iCC_g_INT, last, world));
    EXPECT_TRUE(rank != last || all == pairs);
  }
}

TEST_F(Collectives, AlltoallTransposes) {
  Ints row = counting(size, long{rank} * size);
  Ints column;
  for (int other = 0; other < size; ++other) column.push_back(other * size + rank);
  Ints values = blank(size);
  EXPECT_OK(iCC_g_Alltoall(row.data(), 1, iCC_g_INT, values.data(), 1, iCC_g_INT, world));
  EXPECT_EQ(values, column);
  EXPECT_OK(iCC_g_Alltoall(in_place, kJunk, nullptr, values.data(), 1, iCC_g_INT, world));
  EXPECT_EQ(values, row);
  EXPECT_OK(iCC_g_Alltoall(values.data(), 1, iCC_g_INT, values.data(), 1, iCC_g_INT, world));
  EXPECT_EQ(values, column);

  Longs ones(size, 1);
  EXPECT_OK(iCC_g_Alltoallv(in_place, nullptr, nullptr, nullptr, values.data(), ones.data(),
                            nullptr, iCC_g_INT, world));
  EXPECT_EQ(values, row);
  EXPECT_OK(iCC_g_Alltoallv(values.data(), ones.data(), nullptr, iCC_g_INT, values.data(),
                            ones.data(), nullptr, iCC_g_INT, world));
  EXPECT_EQ(values, column);
}

TEST_F(Collectives, AlltoallvOfUnevenAndOfInterleavedBlocks) {
  Ints sent(long{rank} * size, rank);
  Longs sent_counts(size, rank);
  Ints all = blank(spread.size());
  EXPECT_OK(iCC_g_Alltoallv(sent.data(), sent_counts.data(), nullptr, iCC_g_INT, all.data(),
                            counts.data(), displs.data(), iCC_g_INT, world));
  EXPECT_EQ(all, spread);

  Ints both(2L * size, rank);
  Longs ones(size, 1);
  for (int other = 0; other < size; ++other) displs[other] = 2L * other;
  EXPECT_OK(iCC_g_Alltoallv(both.data(), ones.data(), displs.data(), iCC_g_INT, both.data() + 1,
                            ones.data(), displs.data(), iCC_g_INT, world));
  for (int other = 0; other < size; ++other) EXPECT_EQ(both[2 * other + 1], other);
}

TEST_F(Collectives, EmptyVectorsNeedNoBuffers) {
  Longs zeros(size, 0);
  long* none = zeros.data();
  iCC_g_Datatype type = iCC_g_INT;
  EXPECT_OK(iCC_g_Bcast(nullptr, 0, type, 0, world));
  EXPECT_OK(iCC_g_Reduce(nullptr, nullptr, 0, type, iCC_g_ISUM, 0, world));
  EXPECT_OK(iCC_g_Allreduce(nullptr, nullptr, 0, type, iCC_g_ISUM, world));
  EXPECT_OK(iCC_g_Reduce_scatter(nullptr, nullptr, none, type, iCC_g_ISUM, world));
  EXPECT_OK(iCC_g_Scan(nullptr, nullptr, 0, type, iCC_g_ISUM, world));
  EXPECT_OK(iCC_g_Allgather(nullptr, 0, type, nullptr, 0, type, world));
  EXPECT_OK(iCC_g_Scatterv(nullptr, none, nullptr, type, nullptr, 0, type, 0, world));
  EXPECT_OK(iCC_g_Alltoallv(nullptr, none, nullptr, type, nullptr, none, nullptr, type, world));
}

TEST_F(Collectives, TheThresholdChangesTheAlgorithm) {
  if (size < 4) GTEST_SKIP();
  const long saved = iCC_g_THRESHOLD;
  std::set<std::string> names;
  for (const long threshold : {LONG_MAX, 0L}) {
    iCC_g_THRESHOLD = threshold;
    Ints values(1 << 18, 1);
    EXPECT_OK(
        iCC_g_Allreduce(in_place, values.data(), std::ssize(values), iCC_g_INT, iCC_g_ISUM, world));
    EXPECT_TRUE(values == Ints(values.size(), size));
    const char* name = nullptr;
    ASSERT_OK(iCC_g_Comm_algorithm(world, &name));
    names.insert(name);
  }
  iCC_g_THRESHOLD = saved;
  EXPECT_EQ(names.size(), 2);
}

TEST_F(Collectives, BadArgumentsWriteNothing) {
  Ints output = blank(4L * size);
  int* in = pairs.data();
  int* out = output.data();
  iCC_g_Datatype type = iCC_g_INT;
  iCC_g_Op sum = iCC_g_ISUM;
  EXPECT_ERROR(COMM_NULL, iCC_g_Allreduce(in, out, 1, type, sum, iCC_g_COMM_NULL));
  EXPECT_ERROR(OP_NULL, iCC_g_Scan(in, out, 1, type, iCC_g_OP_NULL, world));
  EXPECT_ERROR(DATATYPE_NULL, iCC_g_Bcast(out, 1, iCC_g_DATATYPE_NULL, 0, world));
  EXPECT_ERROR(DATATYPE_NULL, iCC_g_Exscan(in, out, 1, iCC_g_DATATYPE_NULL, sum, world));
  EXPECT_ERROR(DATATYPE_MISMATCH, iCC_g_Reduce(in, out, 1, type, iCC_g_DSUM, 0, world));
  EXPECT_ERROR(DATATYPE_MISMATCH, iCC_g_Allreduce(in, out, 1, iCC_g_BYTE, sum, world));
  EXPECT_ERROR(DATATYPE_MISMATCH, iCC_g_Allreduce(in, out, 1, type, iCC_g_LAND, world));
  for (const long root : {-1L, long{size}, 1L << 32}) {
    EXPECT_ERROR(ROOT, iCC_g_Bcast(out, 1, type, root, world));
    EXPECT_ERROR(ROOT, iCC_g_Reduce(in, out, 1, type, sum, root, world));
    EXPECT_ERROR(ROOT, iCC_g_Gather(in, 1, type, out, 1, type, root, world));
    EXPECT_ERROR(ROOT, iCC_g_Scatter(in, 1, type, out, 1, type, root, world));
  }
  for (const long count : {-1L, LONG_MAX}) {
    Longs bad(size, count);
    EXPECT_ERROR(COUNT, iCC_g_Bcast(out, count, type, 0, world));
    EXPECT_ERROR(COUNT, iCC_g_Reduce_scatter_block(in, out, count, type, sum, world));
    EXPECT_ERROR(COUNT, iCC_g_Reduce_scatter(in, out, bad.data(), type, sum, world));
    EXPECT_ERROR(COUNT, iCC_g_Allgather(in, count, type, out, count, type, world));
  }
  EXPECT_ERROR(NULL, iCC_g_Bcast(nullptr, 1, type, 0, world));
  EXPECT_ERROR(NULL, iCC_g_Allreduce(nullptr, out, 1, type, sum, world));
  EXPECT_ERROR(NULL, iCC_g_Allreduce(in_place, nullptr, 1, type, sum, world));
  EXPECT_ERROR(NULL, iCC_g_Allgatherv(in, 1, type, out, nullptr, nullptr, type, world));
  EXPECT_ERROR(UNEQUAL_COUNTS, iCC_g_Allgather(in, 1, type, out, 1, iCC_g_LONG, world));
  EXPECT_ERROR(UNEQUAL_COUNTS, iCC_g_Alltoall(in, 2, type, out, 1, type, world));
  EXPECT_ERROR(UNEQUAL_COUNTS, iCC_g_Scatter(in, 2, type, out, 1, type, 0, iCC_g_COMM_SELF));
  EXPECT_ERROR(UNEQUAL_COUNTS,
               iCC_g_Allgatherv(in, rank + 1, type, out, counts.data(), nullptr, type, world));
  EXPECT_ERROR(ARGUMENT, iCC_g_Bcast(in_place, 1, type, 0, world));
  EXPECT_ERROR(ARGUMENT, iCC_g_Allreduce(in, in_place, 1, type, sum, world));
  EXPECT_ERROR(ARGUMENT, iCC_g_Allreduce(out, out + 1, 2, type, sum, world));
  Longs twos(size, 2);
  EXPECT_ERROR(ARGUMENT, iCC_g_Alltoallv(out, twos.data(), nullptr, type, out + 1, twos.data(),
                                         nullptr, type, world));
  EXPECT_EQ(output, blank(output.size()));
}

TEST_F(Collectives, OneRanksMistakeDoesNotSpoilTheNextCall) {
  if (size != 2) GTEST_SKIP();
  iCC_g_Comm comm = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_dup(world, &comm));
  int value = rank == 0 ? 1 : kUntouched;
  EXPECT_EQ(iCC_g_Bcast(rank == 0 ? &value : nullptr, 1, iCC_g_INT, 0, comm),
            rank == 0 ? iCC_g_OK : iCC_g_ERROR_NULL);
  if (rank == 0) value = 2;
  EXPECT_OK(iCC_g_Bcast(&value, 1, iCC_g_INT, 0, comm));
  EXPECT_EQ(value, 2);

  // Nor does the message that nobody received reach a later communicator.
  EXPECT_OK(iCC_g_Comm_free(&comm));
  ASSERT_OK(iCC_g_Comm_dup(world, &comm));
  if (rank == 0) value = 3;
  EXPECT_OK(iCC_g_Bcast(&value, 1, iCC_g_INT, 0, comm));
  EXPECT_EQ(value, 3);
  EXPECT_OK(iCC_g_Comm_free(&comm));
}

TEST_F(Collectives, ErrorsExplainThemselves) {
  EXPECT_ERROR(DATATYPE_MISMATCH,
               iCC_g_Allreduce(nullptr, nullptr, 0, iCC_g_FLOAT, iCC_g_ISUM, world));
  EXPECT_STREQ(
      iCC_g_Error_detail(),
      "iCC_g_Allreduce: the operator is not for iCC_g_FLOAT; use it with iCC_g_INT or iCC_g_LONG");
  std::set<std::string> texts;
  for (long code = -1; code <= iCC_g_ERROR_LIMIT; ++code) texts.insert(iCC_g_Error_string(code));
  EXPECT_EQ(texts.size(), iCC_g_ERROR_LIMIT + 2);
}

}  // namespace
}  // namespace icc::test
