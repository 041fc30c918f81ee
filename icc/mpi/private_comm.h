// Communicators of the library's own, which a program cannot notice.
#pragma once

#include <mpi.h>

#include "icc/mpi/host_failure.h"

namespace icc::mpi {

// Collective over `everyone`, which has the world's ranks in any order. MPI_Comm_dup would run the
// copy callbacks of the program's attributes, and inherit its hints.
inline MPI_Comm private_world(MPI_Comm everyone = MPI_COMM_WORLD) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  check(PMPI_Comm_group(MPI_COMM_WORLD, &group));
  const int code = PMPI_Comm_create(everyone, group, &made);
  PMPI_Group_free(&group);
  check(code);
  return made;
}

}  // namespace icc::mpi
