// What the tests of unusual programs and of mistakes share.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <chrono>
#include <thread>
#include <vector>

#include "tests/support/host.h"

namespace icc::test {

using Ints = std::vector<int>;

#ifdef MPICH_VERSION
inline constexpr bool kIsMpich = true;
#else
inline constexpr bool kIsMpich = false;
#endif

// Some bad calls go to the host, and conda-forge's MPICH 5 lets them pass.
#if (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 50000000) || MPI_ABI_VERSION + 0 > 0
inline bool host_checks_arguments() { return false; }
#else
inline bool host_checks_arguments() { return !is_mvapich(); }
#endif

inline int class_of_error(int code) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  return error_class;
}

inline void sleep_ms(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

// Behind the drop-in's back, so that the first collective has to connect it.
inline MPI_Comm duplicate_world() {
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
  return comm;
}

// The ranks' values are their numbers from 1, times `scale`.
inline void expect_sum(MPI_Comm comm, int scale = 1) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  int sum = (rank + 1) * scale;
  EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
  EXPECT_EQ(sum, size * (size + 1) / 2 * scale);
}

// Errors are returned, and `comm` has had no collective yet.
class DropIn : public testing::Test {
 protected:
  DropIn() {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    comm = duplicate_world();
  }
  ~DropIn() override {
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
    host_sum(0);
  }

  void renew() {
    MPI_Comm_free(&comm);
    comm = duplicate_world();
  }

  MPI_Comm comm = MPI_COMM_NULL;
  const int rank = world_rank();
  const int size = world_size();
  const int last = size - 1;
};

}  // namespace icc::test
