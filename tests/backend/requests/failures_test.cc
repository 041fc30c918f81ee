// Mistakes in calls that do not block, and the settings that find them.
#include <array>
#include <vector>

#include "tests/backend/requests/fixture.h"

namespace icc::test {
namespace {

TEST_F(Requests, ARefusedCallWasNeverMade) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    EXPECT_EQ(class_of_error(MPI_Ibcast(&value, 1, MPI_INT, size, comm, &request)), MPI_ERR_ROOT);
    EXPECT_EQ(class_of_error(MPI_Ibcast(&value, -1, MPI_INT, 0, comm, &request)), MPI_ERR_COUNT);
    EXPECT_EQ(class_of_error(MPI_Ibarrier(comm, nullptr)), MPI_ERR_ARG);
    EXPECT_EQ(class_of_error(
                  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_OP_NULL, comm, &request)),
              MPI_ERR_OP);
    EXPECT_EQ(request, MPI_REQUEST_NULL);
  }
  Sum sum(5);
  sum.start(comm);
  sum.finish();
}

// Only the root can know that its own block has two sizes.
MPI_Request gather_with_truncation(Ints& values, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Igather(values.data(), world_rank() == 0 ? 2 : 1, MPI_INT, &values[2], 1, MPI_INT, 0, comm,
              &request);
  return request;
}

int handled = MPI_SUCCESS;
void note_error(MPI_Comm* /*comm*/, int* code, ...) { handled = *code; }

TEST_F(Requests, AFailureGoesToTheCommunicatorsHandler) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  const int expected = rank == 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
  Ints values(2 + size);
  MPI_Request request = gather_with_truncation(values, comm);
  EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), expected);
  EXPECT_EQ(handled, expected);
  EXPECT_EQ(request, MPI_REQUEST_NULL);
}

TEST_F(Requests, AFailureAmongSeveralIsInItsStatus) {
  Ints values(2 + size);
  Sum sum(2);
  std::array handles = {sum.start(comm), gather_with_truncation(values, comm)};
  MPI_Comm_free(&comm);
  std::array<MPI_Status, 2> statuses{};
  statuses[0].MPI_ERROR = MPI_ERR_UNKNOWN;
  EXPECT_EQ(MPI_Waitall(2, handles.data(), statuses.data()),
            rank == 0 ? MPI_ERR_IN_STATUS : MPI_SUCCESS);
  sum.check();
  if (rank > 0) return;
  EXPECT_EQ(statuses[0].MPI_ERROR, MPI_SUCCESS);
  EXPECT_EQ(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
}

TEST_F(Requests, AMessageOfTheWrongSizeIsAnError) {
  if (std::getenv("ICC_TRANSPORT") != nullptr && kIsMpich) GTEST_SKIP() << "it goes to the world";
  Ints values(4);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values.data(), rank == last ? 3 : 4, MPI_INT, 0, comm, &request);
  const int result = MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == last) {
    EXPECT_EQ(result, MPI_ERR_TRUNCATE);
  }
}

using Verified = Requests;

TEST_F(Verified, AMismatchFailsTheWaitOnAllRanks) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  ASSERT_EQ(MPI_Ibcast(&value, 1, MPI_INT, rank == last ? 1 : 0, comm, &request), MPI_SUCCESS);
  EXPECT_NE(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
  Sum sum(kLong);
  sum.start(comm);
  sum.finish();
}

TEST_F(Verified, ACallThatMayGoToTheHostKeepsTheRanksInStep) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create([](void* in, void* inout, int*,
                   MPI_Datatype*) { *static_cast<int*>(inout) += *static_cast<int*>(in); },
                1, &op);
  for (int call = 0; call < 200; ++call) {
    int value = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, comm, &request);
    ASSERT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    EXPECT_EQ(value, size);
  }
  expect_sum(comm);
  MPI_Op_free(&op);
}

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES
TEST_F(Verified, AMismatchFailsTheSetUpOnAllRanks) {
  Ints values(2);
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_NE(
      MPI_Bcast_init(values.data(), rank == 0 ? 1 : 2, MPI_INT, 0, comm, MPI_INFO_NULL, &request),
      MPI_SUCCESS);
  expect_sum(comm);
}
#endif

using TimeLimit = Requests;

TEST_F(TimeLimit, AWaitForACallThatOthersNeverMakeFails) {
  if (rank > 0) return;
  Sum sum(1);
  EXPECT_EQ(MPI_Wait(&sum.start(comm), MPI_STATUS_IGNORE), MPI_ERR_OTHER);
}

TEST_F(TimeLimit, SoDoesWaitany) {
  if (rank > 0) return;
  Sum sum(1);
  int index = -1;
  EXPECT_EQ(MPI_Waitany(1, &sum.start(comm), &index, MPI_STATUS_IGNORE), MPI_ERR_OTHER);
  EXPECT_EQ(index, 0);
}

TEST_F(TimeLimit, ACallThatNobodyWaitsForHasNoLimit) {
  Sum sum(1);
  if (rank > 0) sleep_ms(700);
  sum.start(comm);
  PMPI_Barrier(MPI_COMM_WORLD);
  sum.finish();
}

using Reproducible = Requests;

TEST_F(Reproducible, SumsHaveTheBitsOfBlockingOnesAtAnyLength) {
  const std::array terms = {1.0, 1e16, -1e16};
  double expected = terms[rank];
  MPI_Allreduce(MPI_IN_PLACE, &expected, 1, MPI_DOUBLE, MPI_SUM, comm);
  for (const int length : {1, 1000, kLong}) {
    std::vector<double> values(length, terms[rank]);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), length, MPI_DOUBLE, MPI_SUM, comm, &request);
    EXPECT_TRUE(is_iccs(request));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(std::ranges::count(values, expected), length);
  }
}

}  // namespace
}  // namespace icc::test
