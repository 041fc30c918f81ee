// On one rank the plain calls are made by a copy that bypasses the engine.
#include <gtest/gtest.h>
#include <mpi.h>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

class OneRank : public DropIn {
 protected:
  OneRank() {
    MPI_Comm_free(&comm);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Barrier(comm);
  }

  const Ints input{1, 2, 3, 4};
  Ints output{0, 0, 0, 0};
  const int one = 1;
  const int two = 2;
  const int minus_one = -1;
};

TEST_F(OneRank, ListedBlocksKeepTheirDisplacements) {
  MPI_Alltoallv(input.data(), &two, &one, MPI_INT, output.data(), &two, &two, MPI_INT, comm);
  EXPECT_EQ(output, (Ints{0, 0, 2, 3}));
  MPI_Gatherv(input.data(), 1, MPI_INT, output.data(), &one, &one, MPI_INT, 0, comm);
  EXPECT_EQ(output, (Ints{0, 1, 2, 3}));
  MPI_Scatterv(input.data(), &one, &two, MPI_INT, output.data(), 1, MPI_INT, 0, comm);
  EXPECT_EQ(output, (Ints{3, 1, 2, 3}));
  MPI_Allgatherv(&input[3], 1, MPI_INT, &output[3], &one, &minus_one, MPI_INT, comm);
  EXPECT_EQ(output, (Ints{3, 1, 4, 3}));
  MPI_Reduce_scatter(input.data(), output.data(), &two, MPI_INT, MPI_SUM, comm);
  EXPECT_EQ(output, (Ints{1, 2, 4, 3}));
}

TEST_F(OneRank, InPlaceCallsWithADerivedTypeChangeNothing) {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  output = input;
  const int zero = 0;
  EXPECT_EQ(MPI_Gatherv(MPI_IN_PLACE, 0, pair, output.data(), &one, &zero, pair, 0, comm),
            MPI_SUCCESS);
  EXPECT_EQ(MPI_Alltoall(MPI_IN_PLACE, 0, pair, output.data(), 1, pair, comm), MPI_SUCCESS);
  EXPECT_EQ(output, input);
  MPI_Type_free(&pair);
}

TEST_F(OneRank, AUsersOperatorIsNeverApplied) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) { ADD_FAILURE(); }, 0, &op);
  MPI_Allreduce(input.data(), output.data(), 3, MPI_INT, op, comm);
  EXPECT_EQ(output, (Ints{1, 2, 3, 0}));
  MPI_Op_free(&op);
}

TEST_F(OneRank, MistakesAreStillRefused) {
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  int* const out = output.data();
  EXPECT_EQ(class_of_error(MPI_Bcast(out, 1, MPI_DATATYPE_NULL, 0, comm)), MPI_ERR_TYPE);
  if (host_checks_arguments()) {
    EXPECT_EQ(class_of_error(MPI_Bcast(out, 1, uncommitted, 0, comm)), MPI_ERR_TYPE);
  }
  EXPECT_EQ(class_of_error(MPI_Allreduce(input.data(), out, 1, MPI_INT, MPI_OP_NULL, comm)),
            MPI_ERR_OP);
  EXPECT_EQ(class_of_error(MPI_Gatherv(&one, 1, MPI_INT, out, nullptr, &one, MPI_INT, 0, comm)),
            MPI_ERR_ARG);
  EXPECT_EQ(class_of_error(MPI_Gatherv(&one, 1, MPI_INT, out, &minus_one, &one, MPI_INT, 0, comm)),
            MPI_ERR_COUNT);
  EXPECT_EQ(output, Ints(4, 0));
  MPI_Type_free(&uncommitted);
}

}  // namespace
}  // namespace icc::test
