// Another profiling library: it counts the allreduces that it sees.
#include <mpi.h>

#include <cstdio>

#define COUNTER_EXPORT extern "C" __attribute__((visibility("default")))

namespace {
int allreduces = 0;
}  // namespace

COUNTER_EXPORT int MPI_Init(int* argc, char*** argv) { return PMPI_Init(argc, argv); }

COUNTER_EXPORT int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count,
                                 MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  ++allreduces;
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

COUNTER_EXPORT int MPI_Finalize() {
  std::fprintf(stderr, "counter: %d allreduces\n", allreduces);
  return PMPI_Finalize();
}
