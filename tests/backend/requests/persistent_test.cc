// Persistent calls, which may be started again and again, and in any order.
#include <array>

#include "tests/backend/requests/fixture.h"

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES

namespace icc::test {
namespace {

void prepare(Sum& sum, MPI_Comm comm) {
  EXPECT_EQ(MPI_Allreduce_init(sum.input.data(), sum.output.data(), sum.length(), MPI_INT, MPI_SUM,
                               comm, MPI_INFO_NULL, &sum.request),
            MPI_SUCCESS);
  EXPECT_EQ(is_iccs(sum.request), takes_requests());
}

TEST_F(Requests, PersistentOnesStartInAnyOrderBesideTheHosts) {
  std::array sums = {Sum(3), Sum(3000)};
  for (Sum& sum : sums) prepare(sum, comm);
  int received = -1;
  std::array<MPI_Request, 4> handles{sums[rank % 2].request, {}, sums[1 - rank % 2].request, {}};
  MPI_Recv_init(&received, 1, MPI_INT, (rank + 1) % size, 3, MPI_COMM_WORLD, &handles[1]);
  MPI_Send_init(&rank, 1, MPI_INT, (rank + last) % size, 3, MPI_COMM_WORLD, &handles[3]);
  MPI_Comm_free(&comm);

  for (int round = 0; round < 300; ++round) {
    for (Sum& sum : sums) sum.refill(round);
    ASSERT_EQ(MPI_Startall(4, handles.data()), MPI_SUCCESS);
    int index = 0;
    while (round % 2 == 0 && index != MPI_UNDEFINED)
      MPI_Waitany(4, handles.data(), &index, MPI_STATUS_IGNORE);
    ASSERT_EQ(MPI_Waitall(4, handles.data(), MPI_STATUSES_IGNORE), MPI_SUCCESS);
    for (const Sum& sum : sums) sum.check();
    EXPECT_EQ(std::exchange(received, -1), (rank + 1) % size);
  }
  EXPECT_FALSE(core::request_table().has_active());
  for (MPI_Request& handle : handles) MPI_Request_free(&handle);
}

TEST_F(Requests, APersistentCallAdvancesInsideTheHostsBarrier) {
  Sum sum(kLong);
  prepare(sum, comm);
  MPI_Start(&sum.request);
  if (rank > 0) sum.finish();
  PMPI_Barrier(MPI_COMM_WORLD);
  sum.finish();
  MPI_Request_free(&sum.request);
}

TEST_F(Requests, AnActiveOneCannotBeStarted) {
  Sum sum(1);
  prepare(sum, comm);
  if (rank > 0) let_rank_0_lead();
  MPI_Start(&sum.request);
  if (rank == 0) {
    EXPECT_EQ(class_of_error(MPI_Start(&sum.request)), MPI_ERR_REQUEST);
    let_rank_0_lead();
  }
  sum.finish();
  MPI_Request_free(&sum.request);
}

// Two types at one address make iCC work from a copy of the input.
TEST_F(Requests, EachStartReadsInterleavedInputAnew) {
  std::array<MPI_Datatype, 2> types{};
  for (int odd = 0; odd < 2; ++odd) {
    MPI_Datatype one = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(1, 1, &odd, MPI_INT, &one);
    MPI_Type_create_resized(one, 0, 2 * sizeof(int), &types[odd]);
    MPI_Type_commit(&types[odd]);
    MPI_Type_free(&one);
  }
  Ints values(2 * size);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Alltoall_init(values.data(), 1, types[0], values.data(), 1, types[1], comm, MPI_INFO_NULL,
                    &request);
  for (MPI_Datatype& type : types) MPI_Type_free(&type);
  for (const int salt : {100, 200}) {
    for (int peer = 0; peer < size; ++peer) values[2 * peer] = salt + 10 * rank + peer;
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int peer = 0; peer < size; ++peer)
      EXPECT_EQ(values[2 * peer + 1], salt + 10 * peer + rank);
  }
  MPI_Request_free(&request);
}

// With few tags, that is more than there are context ids.
TEST_F(Requests, FreedOnesGiveTheirTagsBack) {
  for (int round = 0; round < 2500; ++round) {
    Sum sum(1, round);
    prepare(sum, comm);
    MPI_Start(&sum.request);
    sum.finish();
    MPI_Request_free(&sum.request);
  }
}

}  // namespace
}  // namespace icc::test

#endif
