// The calls that count in MPI_Count. MPI 4.1 deprecated their first names.
#pragma once

#include <mpi.h>

#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
#define ICC_WITH_LARGE_COUNT(function) function##_c
#else
#define ICC_WITH_LARGE_COUNT(function) function##_x
#endif
