// Making and freeing communicators. Each gets its CommState with its first call, and recorded calls
// keep that alive, so there is nothing to add to MPI's functions in either mode.
#include "ampi/ampi.h"

#define ICC_COMMUNICATOR_CALLS(prefix)                                                     \
  int prefix##Comm_dup(MPI_Comm comm, MPI_Comm* made) { return MPI_Comm_dup(comm, made); } \
  int prefix##Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* made) {              \
    return MPI_Comm_split(comm, color, key, made);                                         \
  }                                                                                        \
  int prefix##Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {                \
    return MPI_Comm_create(comm, group, made);                                             \
  }                                                                                        \
  int prefix##Comm_free(MPI_Comm* comm) { return MPI_Comm_free(comm); }

ICC_COMMUNICATOR_CALLS(AMPI_)
ICC_COMMUNICATOR_CALLS(TLS_AMPI_)
