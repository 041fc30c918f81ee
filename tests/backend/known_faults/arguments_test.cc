// Legal but odd arguments: in place, null, empty, ignored, or of different types at the two ends.
#include <array>
#include <numeric>
#include <vector>

#include "tests/backend/known_faults/fixture.h"
#include "tests/backend/layouts.h"

namespace icc::test::known_faults {
namespace {

TEST_F(AnyRanks, ReduceInPlaceWithNullBuffersElsewhere) {
  for (const int count : {1, 20000}) {
    Ints values(count, rank + 1);
    MPI_Reduce(rank == last ? MPI_IN_PLACE : values.data(), rank == last ? values.data() : nullptr,
               count, MPI_INT, MPI_SUM, last, world);
    EXPECT_EQ(values, Ints(count, rank == last ? triangle : rank + 1));
  }
}

TEST_F(AnyRanks, AllreduceInPlaceOfFewerElementsThanRanks) {
  EXPECT_EQ(allreduce<double>({1.0 * rank, 1.0}, MPI_DOUBLE, MPI_SUM),
            (std::vector{1.0 * (triangle - size), 1.0 * size}));
}

TEST_F(AnyRanks, ScatterIgnoresTheSendArgumentsOfOthers) {
  const Ints all = count_up(2 * size);
  Ints mine(2);
  MPI_Scatter(rank == 0 ? all.data() : nullptr, rank == 0 ? 2 : 0,
              rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, mine.data(), 2, MPI_INT, 0, world);
  EXPECT_EQ(mine, (Ints{2 * rank, 2 * rank + 1}));
}

TEST_F(AnyRanks, AlltoallvMatchesAnEmptyTypeWithAnEmptyCount) {
  MPI_Datatype empty = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(0, MPI_INT, &empty);
  MPI_Type_commit(&empty);
  const Ints none(size, 0);
  const Ints one(size, 1);
  const Ints five(size, 5);
  const Ints sevens(size, 7);
  const Ints places = count_up(size);
  for (const bool sends_empty : {true, false}) {
    Ints received(size, -1);
    MPI_Alltoallv(places.data(), (sends_empty ? five : none).data(), none.data(),
                  sends_empty ? empty : MPI_INT, received.data(),
                  (sends_empty ? none : five).data(), none.data(), sends_empty ? MPI_INT : empty,
                  world);
    MPI_Alltoallv(sevens.data(), one.data(), places.data(), MPI_INT, received.data(), one.data(),
                  places.data(), MPI_INT, world);
    EXPECT_EQ(received, sevens);
  }
  MPI_Type_free(&empty);
}

TEST_F(AnyRanks, EmptyCallsTakeNullBuffers) {
  EXPECT_EQ(MPI_Reduce(nullptr, nullptr, 0, MPI_INT, MPI_SUM, 0, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allreduce(nullptr, nullptr, 0, MPI_INT, MPI_SUM, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allgather(nullptr, 0, MPI_INT, nullptr, 0, MPI_INT, world), MPI_SUCCESS);
}

TEST_F(AnyRanks, BcastFromOneLongStridedElement) {
  Layout layout = strided(1000, 300, 400);
  Words values(400000);
  if (rank == 0) std::iota(values.begin(), values.end(), 0);
  MPI_Bcast(values.data(), rank == 0 ? 1 : 300000, rank == 0 ? layout.type : MPI_UNSIGNED, 0,
            world);
  for (Word k = 0; rank != 0 && k < 300000; ++k) ASSERT_EQ(values[k], 400 * (k / 300) + k % 300);
  MPI_Type_free(&layout.type);
}

TEST_F(AnyRanks, GatherWhereOneRankSendsAStridedType) {
  Layout layout = strided(2, 1, 2);
  const Ints mine = rank == 1 ? Ints{2, -1, 3} : Ints{2 * rank, 2 * rank + 1};
  Ints all(2L * size, -1);
  MPI_Gather(mine.data(), rank == 1 ? 1 : 2, rank == 1 ? layout.type : MPI_UNSIGNED, all.data(), 2,
             MPI_UNSIGNED, 0, world);
  EXPECT_EQ(all, rank == 0 ? count_up(2 * size) : Ints(2L * size, -1));
  MPI_Type_free(&layout.type);
}

TEST_F(AnyRanks, AllgatherInPlaceIgnoresItsSendArguments) {
  Ints all(size, -1);
  all[rank] = rank;
  MPI_Allgather(MPI_IN_PLACE, -12345, MPI_DATATYPE_NULL, all.data(), 1, MPI_INT, world);
  EXPECT_EQ(all, count_up(size));
}

TEST_F(AnyRanks, BcastFromBottom) {
  int whole = rank == 0 ? 42 : 0;
  std::vector fractions(2, rank == 0 ? 0.5 : 0.0);
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(&whole, addresses.data());
  MPI_Get_address(fractions.data(), &addresses[1]);
  const std::array<MPI_Datatype, 2> types = {MPI_INT, MPI_DOUBLE};
  MPI_Datatype fields = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, std::array{1, 2}.data(), addresses.data(), types.data(), &fields);
  MPI_Type_commit(&fields);
  MPI_Bcast(MPI_BOTTOM, 1, fields, 0, world);
  EXPECT_EQ(whole, 42);
  EXPECT_EQ(fractions, std::vector(2, 0.5));
  MPI_Type_free(&fields);
}

TEST_F(AnyRanks, GathervOfCountsThatOnlyTheRootKnows) {
  Ints counts;
  Ints offsets;
  Ints expected;
  for (int peer = 0; peer < size; ++peer) {
    counts.push_back(std::array{1, 0, 1000000}[peer % 3]);
    offsets.push_back(static_cast<int>(expected.size()));
    expected.insert(expected.end(), counts.back(), peer);
  }
  const Ints mine(counts[rank], rank);
  Ints all(expected.size(), -1);
  MPI_Gatherv(mine.data(), counts[rank], MPI_INT, all.data(), rank == 0 ? counts.data() : nullptr,
              rank == 0 ? offsets.data() : nullptr, MPI_INT, 0, world);
  EXPECT_TRUE(rank != 0 || all == expected);
}

}  // namespace
}  // namespace icc::test::known_faults
