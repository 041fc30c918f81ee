// The host MPI as tests use it. Its blocking calls may spin, which is slow on few cores.
#pragma once

#include <mpi.h>

#include <thread>

namespace icc::test {

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

// As MPI_Wait, but gives up the core.
inline void host_wait(MPI_Request& request) {
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::yield();
  }
}

inline int host_sum(int value) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  host_wait(request);
  return value;
}

}  // namespace icc::test
