// Bad arguments reach the communicator's handler with MPI's class, and nothing is written.
#include <gtest/gtest.h>
#include <mpi.h>

#include <utility>
#include <vector>

#include "tests/backend/fixture.h"
#include "tests/support/host.h"

namespace icc::test {
namespace {

std::vector<std::pair<MPI_Comm, int>> handled;

void record(MPI_Comm* comm, int* code, ...) { handled.emplace_back(*comm, class_of_error(*code)); }

// Every rank makes each mistake, so the communicator must stay usable.
class Errors : public testing::Test {
 protected:
  Errors() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    host_wait(request);
    MPI_Comm_create_errhandler(record, &handler);
    MPI_Comm_set_errhandler(comm, handler);
  }

  ~Errors() override {
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
  }

  void expect(int error_class, int code, int line = __builtin_LINE()) {
    const testing::ScopedTrace trace(__FILE__, line, "the call");
    EXPECT_EQ(class_of_error(code), error_class);
    EXPECT_EQ(std::exchange(handled, {}), (std::vector{std::pair(comm, error_class)}));
    EXPECT_EQ(output, Ints(size, -1));
    int total = 0;
    EXPECT_EQ(MPI_Allreduce(in, &total, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    EXPECT_EQ(total, size);
  }

  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  const int size = world_size();
  const Ints ones = Ints(size, 1);
  const Ints zeros = Ints(size, 0);
  const Ints negative = Ints(size, -1);
  Ints output = Ints(size, -1);
  const int* in = ones.data();
  int* out = output.data();
};

TEST_F(Errors, Count) {
  expect(MPI_ERR_COUNT, MPI_Bcast(out, -1, MPI_INT, 0, comm));
  expect(MPI_ERR_COUNT, MPI_Allreduce(in, out, -1, MPI_INT, MPI_SUM, comm));
  expect(MPI_ERR_COUNT, MPI_Gather(in, -1, MPI_INT, out, 1, MPI_INT, 0, comm));
  expect(MPI_ERR_COUNT, MPI_Alltoall(in, 1, MPI_INT, out, -1, MPI_INT, comm));
  expect(MPI_ERR_COUNT,
         MPI_Allgatherv(in, 1, MPI_INT, out, negative.data(), zeros.data(), MPI_INT, comm));
  expect(MPI_ERR_COUNT, MPI_Reduce_scatter(in, out, negative.data(), MPI_INT, MPI_SUM, comm));
}

TEST_F(Errors, Root) {
  for (const int root : {size, -100}) {
    expect(MPI_ERR_ROOT, MPI_Bcast(out, 1, MPI_INT, root, comm));
    expect(MPI_ERR_ROOT, MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, root, comm));
    expect(MPI_ERR_ROOT, MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, root, comm));
    expect(MPI_ERR_ROOT,
           MPI_Scatterv(in, ones.data(), zeros.data(), MPI_INT, out, 1, MPI_INT, root, comm));
  }
}

TEST_F(Errors, Type) {
  const std::vector<MPI_Datatype> nulls(size, MPI_DATATYPE_NULL);
  expect(MPI_ERR_TYPE, MPI_Bcast(out, 1, MPI_DATATYPE_NULL, 0, comm));
  expect(MPI_ERR_TYPE, MPI_Scan(in, out, 1, MPI_DATATYPE_NULL, MPI_SUM, comm));
  expect(MPI_ERR_TYPE, MPI_Allgather(in, 1, MPI_DATATYPE_NULL, out, 1, MPI_INT, comm));
  expect(MPI_ERR_TYPE, MPI_Alltoallw(in, ones.data(), zeros.data(), nulls.data(), out, ones.data(),
                                     zeros.data(), nulls.data(), comm));
}

TEST_F(Errors, Operator) {
  expect(MPI_ERR_OP, MPI_Allreduce(in, out, 1, MPI_INT, MPI_OP_NULL, comm));
  if (!host_checks_arguments()) return;
  expect(MPI_ERR_OP, MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, comm));
  expect(MPI_ERR_OP, MPI_Exscan(in, out, 1, MPI_INT, MPI_MINLOC, comm));
  expect(MPI_ERR_OP, MPI_Reduce(in, out, 1, MPI_INT, MPI_REPLACE, 0, comm));
}

TEST_F(Errors, Buffer) {
  expect(MPI_ERR_BUFFER, MPI_Bcast(nullptr, 1, MPI_INT, 0, comm));
  expect(MPI_ERR_BUFFER, MPI_Allreduce(nullptr, out, 1, MPI_INT, MPI_SUM, comm));
  expect(MPI_ERR_BUFFER, MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm));
  expect(MPI_ERR_BUFFER, MPI_Allgather(in, 1, MPI_INT, nullptr, 1, MPI_INT, comm));
}

// MPI 3 blames the world for an error that has no communicator, and MPI 4 blames MPI_COMM_SELF.
TEST_F(Errors, Communicator) {
  if (!host_checks_arguments()) GTEST_SKIP();
  for (MPI_Comm blamed : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(blamed, handler);
  EXPECT_EQ(class_of_error(MPI_Barrier(MPI_COMM_NULL)), MPI_ERR_COMM);
  EXPECT_EQ(class_of_error(MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, MPI_COMM_NULL)),
            MPI_ERR_COMM);
  EXPECT_EQ(std::exchange(handled, {}).size(), 2U);
  EXPECT_EQ(output, Ints(size, -1));
  for (MPI_Comm blamed : {MPI_COMM_WORLD, MPI_COMM_SELF})
    MPI_Comm_set_errhandler(blamed, MPI_ERRORS_ARE_FATAL);
}

}  // namespace
}  // namespace icc::test
