// Repeated targets, deep types, callbacks, and the program's own messages beside a region.
#include <array>

#include "iCC_group.h"
#include "icc/cpp/bridge.h"
#include "tests/gmr/fixture.h"

namespace icc::test {
namespace {

using Unusual = GmrTest;

TEST_F(Unusual, EveryUpdateOfARepeatedTargetCounts) {
  const Memory memory(4 * sizeof(long), world);
  const std::array places = {1, 0, 1};
  MPI_Datatype listed = MPI_DATATYPE_NULL;
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(3, 2, places.data(), MPI_LONG, &listed);
  MPI_Type_create_hvector(2, 1, sizeof(long), listed, &strided);
  std::array<long, 12> terms{};
  for (int index = 0; index < 12; ++index) terms[index] = 1L << index;
  std::array<long, 12> olds{};
  ok(gmr_get_accumulate_typed(memory.region, terms.data(), 12, MPI_LONG, olds.data(), 12, MPI_LONG,
                              memory.bases[next], 1, committed(strided), MPI_SUM, next));
  memory.settle();
  std::array<long, 4> sums{};
  for (int index = 0; index < 12; ++index) {
    long& sum = sums[index / 6 + places[index % 6 / 2] + index % 2];
    EXPECT_EQ(olds[index], sum) << index;
    sum += terms[index];
  }
  for (int cell = 0; cell < 4; ++cell) EXPECT_EQ(memory.at<long>(rank)[cell], sums[cell]);
  MPI_Type_free(&listed);
  MPI_Type_free(&strided);
}

TEST_F(Unusual, RepeatedPairsWithPaddingAllCount) {
  struct Pair {
    short value;
    int index;
  };
  const Memory memory(2 * sizeof(Pair), world);
  const std::array places = {0, 1, 0, 1};
  MPI_Datatype listed = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(4, 1, places.data(), MPI_SHORT_INT, &listed);
  std::array<Pair, 4> given = {{{7, 1}, {2, 2}, {3, 3}, {9, 4}}};
  std::array<Pair, 4> olds{};
  ok(gmr_get_accumulate_typed(memory.region, given.data(), 4, MPI_SHORT_INT, olds.data(), 4,
                              MPI_SHORT_INT, memory.bases[next], 1, committed(listed), MPI_MAXLOC,
                              next));
  memory.settle();
  const Pair* const held = memory.at<Pair>(rank);
  EXPECT_EQ((std::array<int, 4>{held[0].value, held[0].index, held[1].value, held[1].index}),
            (std::array{7, 1, 9, 4}));
  EXPECT_EQ((std::array{olds[2].index, olds[3].index}), (std::array{1, 2}));
  MPI_Type_free(&listed);
}

TEST_F(Unusual, TheBridgeStillCombinesForOlderLibraries) {
  const std::array in = {1.0, 5.0};
  std::array inout = {2.0, 3.0};
  iCC_detail_combine(detail::Operator::max, iCC_g_DOUBLE, in.data(), inout.data(), 2);
  EXPECT_EQ(inout, (std::array{2.0, 5.0}));
}

// The host's own one-sided calls may not manage this.
TEST_F(Unusual, TypesNestToAnyDepth) {
  const Memory memory(sizeof(int), world);
  if (!shares_memory(memory.region)) GTEST_SKIP();
  const NestedType type(MPI_INT, 30'000);
  int value = 5;
  ok(gmr_accumulate_typed(memory.region, &value, 1, MPI_INT, memory.bases[next], 1, type.get(),
                          next));
  memory.settle();
  EXPECT_EQ(*memory.at<int>(rank), 5);
}

TEST_F(Unusual, ADeleteCallbackMayDestroyARegion) {
  const auto destroy = [](MPI_Comm, int, void* region, void*) -> int {
    gmr_destroy(*static_cast<gmr_t**>(region), nullptr);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &key, nullptr);
  gmr_t* region = nullptr;
  {
    Group group;
    if (rank % 2 == 0) MPI_Comm_set_attr(group.comm, key, &region);
    region = Memory(8, group).region;
    if (rank % 2 == 1) MPI_Comm_set_attr(group.comm, key, &region);
  }
  EXPECT_EQ(gmr_list, nullptr);
  MPI_Comm_free_keyval(&key);
}

TEST_F(Unusual, CreationSendsNothingThatAWildcardReceiveMatches) {
  ASSERT_EQ(iCC_g_Group_init(), iCC_g_OK);
  std::array<int, 64> room{};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(room.data(), 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  std::vector<void*> bases(size);
  EXPECT_NE(gmr_create_on_icc(8, bases.data(), iCC_g_COMM_WORLD), nullptr);
  MPI_Send(&size, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  host_wait(request);
  EXPECT_EQ(room[0], size);
}

}  // namespace
}  // namespace icc::test
