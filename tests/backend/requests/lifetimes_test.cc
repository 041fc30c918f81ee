// What a program may free while a call is pending.
#include <array>

#include "tests/backend/requests/fixture.h"

namespace icc::test {
namespace {

// Makes and frees objects, which would take the places of any that were really freed.
void churn() {
  for (int count = 1; count < 20; ++count) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    MPI_Type_vector(count, 3, 5, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create([](void*, void*, int*, MPI_Datatype*) { ADD_FAILURE(); }, 1, &op);
    MPI_Type_free(&type);
    MPI_Op_free(&op);
  }
}

TEST_F(Requests, TheCommunicatorAndTheTypeMayBeFreed) {
  // So many blocks make a type whose decoding is kept on an attribute.
  for (const int blocks : {3, 3000}) {
    Ints places(blocks);
    for (int block = 0; block < blocks; ++block) places[block] = 3 * block + block % 2;
    Ints values(3 * blocks + 2, rank);
    Ints expected = values;
    for (const int place : places) expected[place] = last;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &copy);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(blocks, 1, places.data(), MPI_INT, &type);
    MPI_Type_commit(&type);

    MPI_Request request = MPI_REQUEST_NULL;
    if (rank > 0) let_rank_0_lead();
    MPI_Ibcast(values.data(), 1, type, last, copy, &request);
    MPI_Type_free(&type);
    MPI_Comm_free(&copy);
    churn();
    if (rank == 0) let_rank_0_lead();
    EXPECT_TRUE(is_iccs(request));
    EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    EXPECT_EQ(values, expected);
  }
}

TEST_F(Requests, TheOperatorMayBeFreed) {
  // Appends the right operand's digit, and so does not commute.
  const auto append = [](void* in, void* inout, int* count, MPI_Datatype*) {
    const auto* const left = static_cast<std::array<int, 2>*>(in);
    auto* const right = static_cast<std::array<int, 2>*>(inout);
    for (int i = 0; i < *count; ++i)
      right[i] = {left[i][0] * right[i][1] + right[i][0], left[i][1] * right[i][1]};
  };
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(append, 0, &op);
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  std::array digits = {rank + 1, 10};

  MPI_Request request = MPI_REQUEST_NULL;
  if (rank > 0) let_rank_0_lead();
  MPI_Iallreduce(MPI_IN_PLACE, digits.data(), 1, pair, op, comm, &request);
  MPI_Op_free(&op);
  MPI_Type_free(&pair);
  churn();
  if (rank == 0) let_rank_0_lead();
  EXPECT_EQ(is_iccs(request), !has_thread_without_host());
  EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
  EXPECT_EQ(digits[0], size == 2 ? 12 : 123);
}

TEST_F(Requests, ATypeIsFreedWithItsLastCall) {
  static int deletions = 0;
  const auto count = [](MPI_Datatype, int, void*, void*) -> int {
    ++deletions;
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, count, &key, nullptr);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Type_set_attr(type, key, nullptr);
  Ints values(3);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values.data(), 1, type, 0, comm, &request);
  MPI_Type_free(&type);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  // With threads, the one that ended the call may not have let go of it yet.
  if (std::getenv("ONE_THREAD") != nullptr) {
    EXPECT_EQ(deletions, 1);
  }
  MPI_Type_free_keyval(&key);
}

}  // namespace
}  // namespace icc::test
