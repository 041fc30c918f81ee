// Whether the host has MPI 4's persistent collectives. Open MPI 5 does, though it claims MPI 3.
#pragma once

#include <mpi.h>

#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define ICC_HAS_PERSISTENT_COLLECTIVES
#endif
