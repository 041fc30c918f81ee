// A program of its own, because the calls that it makes can never be taken off the stack.
#include "tests/adjoint/expect_error.h"
#include "tests/adjoint/fixture.h"

namespace icc::test {
namespace {

TEST_F(AdjointTest, IrecvAtBottomHasNoReverse) {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  double sent = rank, received = -1;
  MPI_Aint address = 0;
  MPI_Get_address(&received, &address);
  MPI_Datatype absolute = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(1, 1, &address, MPI_DOUBLE, &absolute);
  MPI_Type_commit(&absolute);

  AMPI_Request request{};
  ok(FW_AMPI_Irecv(MPI_BOTTOM, 1, absolute, previous, 0, AMPI_FROM_SEND, world, &request));
  ok(FW_AMPI_Send(&sent, 1, MPI_DOUBLE, next, 0, AMPI_TO_IRECV_WAIT, world));
  ok(FW_AMPI_Wait(&request, MPI_STATUS_IGNORE));
  expect_error([&] { return BW_AMPI_Wait(&request, MPI_STATUS_IGNORE); },
               {"BW_AMPI_Wait", "MPI_BOTTOM", "the first field"});
  EXPECT_EQ(received, previous);
  MPI_Type_free(&absolute);
}

}  // namespace
}  // namespace icc::test
