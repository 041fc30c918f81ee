// The bodies of MPI_Start, MPI_Startall and MPI_Request_free. `next` is the host's.
#pragma once

#include <mpi.h>

namespace icc::core {

int start_one(MPI_Request* request, decltype(&PMPI_Start) next);
int start_all(int count, MPI_Request* requests, decltype(&PMPI_Startall) next);
int free_one(MPI_Request* request, decltype(&PMPI_Request_free) next);

}  // namespace icc::core
