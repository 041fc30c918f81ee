/* The bridge from a program's own MPI communicators to InterCom's group interface. */
#ifndef ICC_MPI_H
#define ICC_MPI_H

#include <mpi.h>

#include "iCC_group.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Collective over an intra-communicator of the host: a new communicator with the same ranks in the
 * same order, and with any Cartesian shape. It is independent of host_comm, and is freed with
 * iCC_g_Comm_free. */
long iCC_g_Comm_from_mpi(MPI_Comm host_comm, iCC_g_Comm* result);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif /* ICC_MPI_H */
