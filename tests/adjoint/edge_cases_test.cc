// Calls at the edges of what MPI allows.
#include <array>
#include <numeric>

#include "tests/adjoint/fixture.h"

namespace icc::test {
namespace {

using Edge = AdjointTest;

struct Tagged {
  Double value;
  int tag = 0;
};

MPI_Datatype tagged_type() {
  std::array lengths = {1, 1};
  std::array<MPI_Aint, 2> offsets = {0, sizeof(Double)};
  std::array<MPI_Datatype, 2> types = {AMPI_ADOUBLE, MPI_INT};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), &type);
  MPI_Type_commit(&type);
  return type;
}

TEST_F(Edge, TheOwnBlockOfACallInPlaceKeepsItsVariables) {
  Tape tape;
  std::vector<Double> all(size, 3);
  tape.input(all[rank]);
  ok(AMPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), 1, AMPI_ADOUBLE, world));
  Double own = all[rank];
  void* const buffer = rank == 0 ? MPI_IN_PLACE : &own;
  ok(AMPI_Gather(buffer, 1, AMPI_ADOUBLE, all.data(), 1, AMPI_ADOUBLE, 0, world));
  ok(AMPI_Scatter(all.data(), 1, AMPI_ADOUBLE, buffer, 1, AMPI_ADOUBLE, 0, world));
  tape.adjoint(all[0] * all[0]) = 1;
  tape.reverse();
  EXPECT_EQ(tape.adjoint(all[rank]), rank == 0 ? 6 * size : 0);
}

TEST_F(Edge, ActiveTypesNestToAnyDepth) {
  const NestedType type(AMPI_ADOUBLE, 30'000);
  Tape tape;
  Variables x(tape, {rank + 5.0});
  ok(AMPI_Bcast(x.data(), 1, type.get(), 0, world));
  EXPECT_EQ(x.values(), Values{5});
  x.seed({1});
  tape.reverse();
  EXPECT_EQ(x.gradient(), Values{rank == 0 ? 1.0 * size : 0});
}

TEST_F(Edge, ADistributedArrayMayBeActive) {
  const int length = 4, way = MPI_DISTRIBUTE_CYCLIC, block = 1, processes = 2;
  MPI_Datatype odd = MPI_DATATYPE_NULL;
  MPI_Type_create_darray(2, 1, 1, &length, &way, &block, &processes, MPI_ORDER_C, AMPI_ADOUBLE,
                         &odd);
  MPI_Type_commit(&odd);
  Tape tape;
  Variables x(tape, Values(length, rank));
  ok(AMPI_Bcast(x.data(), 1, odd, last, world));
  EXPECT_EQ(x.values(), (Values{1.0 * rank, 1.0 * last, 1.0 * rank, 1.0 * last}));
  x.seed({1, 1, 1, 1});
  tape.reverse();
  const double copies = rank == last ? size : 0;
  EXPECT_EQ(x.gradient(), (Values{1, copies, 1, copies}));
  MPI_Type_free(&odd);
}

void throw_code(MPI_Comm* /*comm*/, int* code, ...) { throw int{*code}; }

TEST_F(Edge, AnErrorHandlerMayThrow) {
  if (is_mvapich()) GTEST_SKIP();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_dup(world, &comm);
  MPI_Comm_create_errhandler(throw_code, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  int value = rank;
  EXPECT_THROW(AMPI_Bcast(&value, 1, MPI_INT, size, comm), int);
  ok(AMPI_Bcast(&value, 1, MPI_INT, last, comm));
  EXPECT_EQ(value, last);
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

TEST_F(Edge, ADeleteCallbackMayCommunicate) {
  const auto sum_ones = [](MPI_Comm comm, int, void* sum, void*) {
    int one = 1;
    return AMPI_Allreduce(&one, sum, 1, MPI_INT, MPI_SUM, comm);
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_ones, &key, nullptr);
  for (int round = 0; round < 40; ++round) {
    MPI_Comm comm = MPI_COMM_NULL;
    int sum = 0;
    MPI_Comm_dup(world, &comm);
    const bool is_set_early = (rank + round) % 2 == 0;
    if (is_set_early) MPI_Comm_set_attr(comm, key, &sum);
    ok(AMPI_Barrier(comm));
    if (!is_set_early) MPI_Comm_set_attr(comm, key, &sum);
    MPI_Comm_free(&comm);
    EXPECT_EQ(sum, size);
  }
  MPI_Comm_free_keyval(&key);
}

TEST_F(Edge, AScatterInPlaceNeverWritesItsInput) {
  static constexpr std::array kReadOnly = {0, 0, 0, 1, 0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4};
  MPI_Datatype ends = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
  MPI_Type_commit(&ends);
  std::array<int, 2> own{};
  ok(AMPI_Scatter(const_cast<int*>(kReadOnly.data()), 1, ends,
                  rank == 0 ? MPI_IN_PLACE : own.data(), 2, MPI_INT, 0, world));
  EXPECT_EQ(own, (std::array{rank, rank}));
  MPI_Type_free(&ends);
}

TEST_F(Edge, AShortReceiveEndsWithAPassiveField) {
  MPI_Datatype type = tagged_type();
  std::array<Tagged, 2> sent = {{{1.5, 7}, {2.5, 8}}};
  std::array<Tagged, 3> got{};
  std::array<AMPI_Request, 2> requests{};
  std::array<MPI_Status, 2> statuses{};
  ok(AMPI_Irecv(got.data(), 3, type, previous, 0, AMPI_FROM_ISEND_WAITALL, world, &requests[0]));
  ok(AMPI_Isend(sent.data(), 2, type, next, 0, AMPI_TO_IRECV_WAITALL, world, &requests[1]));
  ok(AMPI_Waitall(2, requests.data(), statuses.data()));
  int count = 0;
  MPI_Get_count(&statuses[0], type, &count);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(got[1].value.value(), 2.5);
  EXPECT_EQ((std::array{got[0].tag, got[1].tag, got[2].tag}), (std::array{7, 8, 0}));
  MPI_Type_free(&type);
}

// One type from each constructor, over any element.
std::vector<MPI_Datatype> constructions_of(MPI_Datatype element) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(element, &lower_bound, &extent);
  const int lengths[] = {2, 1, 3}, places[] = {7, 0, 2};
  const MPI_Aint offsets[] = {7 * extent, 0, 3 * extent};
  const int sizes[] = {3, 4, 5}, subsizes[] = {2, 2, 3}, starts[] = {1, 1, 2};
  std::vector<MPI_Datatype> types(10);
  MPI_Type_vector(3, 2, 5, element, &types[0]);
  MPI_Type_create_hvector(2, 1, 3 * extent, types[0], &types[1]);
  MPI_Type_indexed(3, lengths, places, element, &types[2]);
  MPI_Type_create_hindexed(3, lengths, offsets, element, &types[3]);
  MPI_Type_create_indexed_block(3, 2, places, element, &types[4]);
  MPI_Type_create_hindexed_block(3, 2, offsets, element, &types[5]);
  MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, element, &types[6]);
  MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_FORTRAN, element, &types[7]);
  MPI_Type_create_subarray(1, sizes, subsizes, starts, MPI_ORDER_C, element, &types[8]);
  MPI_Type_create_resized(types[2], 0, 20 * extent, &types[9]);
  for (MPI_Datatype& type : types) MPI_Type_commit(&type);
  return types;
}

TEST_F(Edge, EveryConstructorPicksTheElementsThatTheHostDoes) {
  std::vector<MPI_Datatype> plain = constructions_of(MPI_DOUBLE);
  std::vector<MPI_Datatype> active = constructions_of(AMPI_ADOUBLE);
  Values values(120);
  std::iota(values.begin(), values.end(), 1);
  Tape tape;
  Variables all(tape, values);
  for (std::size_t index = 0; index < plain.size(); ++index) {
    int bytes = 0;
    MPI_Type_size(plain[index], &bytes);
    const int count = 2 * bytes / static_cast<int>(sizeof(double));
    Values expected(count);
    Variables picked(tape, expected);
    MPI_Allgather(values.data(), 2, plain[index], expected.data(), count, MPI_DOUBLE,
                  MPI_COMM_SELF);
    ok(AMPI_Allgather(all.data(), 2, active[index], picked.data(), count, AMPI_ADOUBLE,
                      MPI_COMM_SELF));
    EXPECT_EQ(picked.values(), expected) << index;
    MPI_Type_free(&plain[index]);
    MPI_Type_free(&active[index]);
  }
}

TEST_F(Edge, AnEmptyTypeOfActiveElementsIsActive) {
  Tape tape;
  Variables own(tape, {2});
  Variables all(tape, {0});
  MPI_Datatype type = MPI_DATATYPE_NULL;
  ok(AMPI_Type_contiguous_NT(rank == last ? 1 : 0, AMPI_ADOUBLE, &type));
  ok(AMPI_Type_commit_NT(&type));
  std::vector<int> counts(size), starts(size);
  counts[last] = 1;
  ok(AMPI_Gatherv(own.data(), 1, type, all.data(), counts.data(), starts.data(), AMPI_ADOUBLE, 0,
                  world));
  ok(AMPI_Barrier(world));
  if (rank == 0) all.seed({5});
  tape.reverse();
  EXPECT_EQ(own.gradient(), Values{rank == last ? 5.0 : 0.0});
  ok(AMPI_Type_free_NT(&type));
}

TEST_F(Edge, PassiveDataMayHaveAbsoluteAddresses) {
  std::vector<int> value = {rank + 5};
  MPI_Aint address = 0;
  MPI_Get_address(value.data(), &address);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
  MPI_Type_commit(&type);
  ok(AMPI_Bcast(MPI_BOTTOM, 1, type, 0, world));
  EXPECT_EQ(value[0], 5);
  MPI_Type_free(&type);
}

TEST_F(Edge, TheRegistrySeesIntoUnregisteredParts) {
  MPI_Datatype part = MPI_DATATYPE_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, AMPI_ADOUBLE, &part);
  ok(AMPI_Type_contiguous_NT(3, part, &type));
  EXPECT_EQ(getDTypeData()->num_actives[derivedTypeIdx(type)], 6);
  EXPECT_EQ(getDTypeData()->last_active_blocks[derivedTypeIdx(type)], 8 * MPI_Aint{sizeof(Double)});
  ok(AMPI_Type_free_NT(&type));
  MPI_Type_free(&part);
}

TEST_F(Edge, WaitallPutsEachOutcomeInItsStatus) {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  std::array<AMPI_Request, 2> requests{};
  std::array<MPI_Status, 2> statuses{};
  ok(AMPI_Isend(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, AMPI_TO_RECV, world, &requests[1]));
  EXPECT_EQ(AMPI_Waitall(2, requests.data(), statuses.data()), MPI_ERR_IN_STATUS);
  EXPECT_EQ(statuses[0].MPI_ERROR, MPI_ERR_REQUEST);
  EXPECT_EQ(statuses[1].MPI_ERROR, MPI_SUCCESS);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
}

TEST_F(Edge, AStoredWindowIsFoundByItsCurrentKey) {
  MPI_Win plain = MPI_WIN_NULL;
  MPI_Win* shared = nullptr;
  AMPI_Win window{};
  window.plainWindow = &shared;
  window.size = 42;
  BK_AMPI_put_AMPI_Win(&window);
  shared = &plain;
  AMPI_Win found{};
  BK_AMPI_get_AMPI_Win(&plain, &found);
  EXPECT_EQ(found.size, 42);
}

}  // namespace
}  // namespace icc::test
