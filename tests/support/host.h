// The host MPI as tests use it. Its blocking calls may spin, which is slow on few cores.
#pragma once

#include <mpi.h>

#include <string>
#include <thread>
#include <vector>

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

// Its header calls it MPICH 4.1, though it derives from a later one. conda-forge's checks no
// arguments, and keeps the assertions that forbid a callback to communicate or to leave by a jump.
inline bool is_mvapich() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.starts_with("MVAPICH");
}

// As MPI_Wait, but gives up the core.
inline void host_wait(MPI_Request& request) {
  for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::yield();
  }
}

inline int host_sum(int value) {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  host_wait(request);
  return value;
}

// Arrays of one element, each of the one before. They are freed from the outside in, which needs no
// recursion in the host.
class NestedType {
 public:
  NestedType(MPI_Datatype element, int depth) : levels_(depth) {
    for (MPI_Datatype& level : levels_) {
      MPI_Type_contiguous(1, element, &level);
      element = level;
    }
    MPI_Type_commit(&levels_.back());
  }
  NestedType(const NestedType&) = delete;
  ~NestedType() {
    for (; !levels_.empty(); levels_.pop_back()) MPI_Type_free(&levels_.back());
  }

  MPI_Datatype get() const { return levels_.back(); }

 private:
  std::vector<MPI_Datatype> levels_;
};

}  // namespace icc::test
