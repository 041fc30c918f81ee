// ICC_VERIFY through the drop-in, on three ranks.
#include <mpi.h>

#include <array>
#include <vector>

#include "tests/runtime/verify/printed.h"

namespace icc::test {
namespace {

using Ints = std::vector<int>;

void ignore_error(MPI_Comm* /*comm*/, int* /*code*/, ...) {}
void keep(void* /*in*/, void* /*inout*/, int* /*count*/, MPI_Datatype* /*type*/) {}

class Verify : public testing::Test {
 protected:
  // Under a handler other than MPI_ERRORS_RETURN, each rank prints its ordinary errors.
  Verify() {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(ignore_error, &handler);
    MPI_Comm_set_errhandler(world, handler);
    MPI_Errhandler_free(&handler);
  }

  ~Verify() override {
    for (MPI_Datatype& type : made) MPI_Type_free(&type);
  }

  void expect(int error_class, const std::string& words, const std::function<long()>& call) {
    expect_report(error_class, words, call);
    EXPECT_EQ(output, Ints(8, -1));
    int total = 0;
    EXPECT_EQ(MPI_Allreduce(in, &total, 1, MPI_INT, MPI_SUM, world), MPI_SUCCESS);
    EXPECT_EQ(total, 3);
  }

  // A struct of types of four bytes each.
  MPI_Datatype record(std::vector<MPI_Datatype> fields) {
    const std::array<MPI_Aint, 4> offsets = {0, 4, 8, 12};
    MPI_Datatype& type = made.emplace_back();
    MPI_Type_create_struct(static_cast<int>(fields.size()), in, offsets.data(), fields.data(),
                           &type);
    MPI_Type_commit(&type);
    return type;
  }

  MPI_Comm world = MPI_COMM_WORLD;
  const bool odd = world_rank() == 2;  // The rank that differs.
  const Ints ones = Ints(8, 1);
  const Ints places = {0, 2, 4};
  Ints output = Ints(8, -1);
  const int* in = ones.data();
  int* out = output.data();
  std::vector<MPI_Datatype> made;
};

TEST_F(Verify, WhatAllRanksShare) {
  expect(MPI_ERR_NOT_SAME, "rank 0 calls bcast but rank 2 calls barrier",
         [&] { return odd ? MPI_Barrier(world) : MPI_Bcast(out, 1, MPI_INT, 0, world); });
  expect(MPI_ERR_ROOT, "rank 0 passes the root 0 but rank 2 passes the root 1",
         [&] { return MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, odd ? 1 : 0, world); });
  expect(MPI_ERR_NOT_SAME, "rank 2 reduces with bitwise and on a type for which",
         [&] { return MPI_Allreduce(in, out, 1, odd ? MPI_FLOAT : MPI_INT, MPI_BAND, world); });
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(keep, odd ? 0 : 1, &op);
  expect(MPI_ERR_NOT_SAME, "rank 2 reduces with a non-commutative user operator",
         [&] { return MPI_Allreduce(in, out, 1, MPI_INT, op, world); });
  MPI_Op_free(&op);
}

TEST_F(Verify, Counts) {
  const Ints counts = {1, odd ? 2 : 1, 1};
  expect(MPI_ERR_TRUNCATE, "rank 2 sends 8 bytes of MPI_INT but rank 1 expects 4", [&] {
    return MPI_Alltoallv(in, counts.data(), places.data(), MPI_INT, out, in, places.data(), MPI_INT,
                         world);
  });
  expect(MPI_ERR_TRUNCATE, "rank 2 sends 0 bytes of MPI_INT but rank 1 expects 4", [&] {
    return MPI_Gatherv(in, odd ? 0 : 1, MPI_INT, out, in, places.data(), MPI_INT, 1, world);
  });
  expect(MPI_ERR_TRUNCATE, "rank 1 sends 4 bytes of MPI_INT but rank 2 expects 8", [&] {
    return MPI_Scatterv(in, in, places.data(), MPI_INT, out, odd ? 2 : 1, MPI_INT, 1, world);
  });
}

TEST_F(Verify, Signatures) {
  MPI_Datatype type = odd ? record({MPI_FLOAT, MPI_INT}) : record({MPI_INT, MPI_FLOAT});
  expect(MPI_ERR_TYPE, "but rank 2 expects 8 bytes of a derived type",
         [&] { return MPI_Bcast(out, 1, type, 0, world); });
  const std::vector<MPI_Datatype> sent(3, MPI_INT);
  const std::vector<MPI_Datatype> received = {MPI_INT, odd ? MPI_FLOAT : MPI_INT, MPI_INT};
  const Ints offsets = {0, 4, 8};
  expect(MPI_ERR_TYPE, "rank 1 sends 4 bytes of MPI_INT but rank 2 expects 4 bytes of MPI_FLOAT",
         [&] {
           return MPI_Alltoallw(in, in, offsets.data(), sent.data(), out, in, offsets.data(),
                                received.data(), world);
         });
}

TEST_F(Verify, BadArgumentOnOneRank) {
  expect(MPI_ERR_OP, "on rank 2, the operator is null",
         [&] { return MPI_Allreduce(in, out, 1, MPI_INT, odd ? MPI_OP_NULL : MPI_SUM, world); });
}

TEST_F(Verify, LegalDifferences) {
  MPI_Datatype twice = record({MPI_FLOAT, MPI_INT, MPI_FLOAT, MPI_INT});
  if (odd) output = ones;
  EXPECT_EQ(MPI_Bcast(out, odd ? 2 : 4, odd ? twice : MPI_FLOAT_INT, 2, world), MPI_SUCCESS);
  EXPECT_EQ(output, ones);
  output[0] = world_rank();
  EXPECT_EQ(MPI_Bcast(out, odd ? 4 : 1, odd ? MPI_PACKED : MPI_INT, 1, world), MPI_SUCCESS);
  EXPECT_EQ(output[0], 1);
}

}  // namespace
}  // namespace icc::test
