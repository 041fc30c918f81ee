// A communicator of the library's own, which a program cannot notice.
#pragma once

#include <mpi.h>

namespace icc::mpi {

// Collective over `everyone`, which has the world's ranks in any order. `is_untouched` says that
// the program has not used it yet. Throws HostFailure.
MPI_Comm private_world(MPI_Comm everyone = MPI_COMM_WORLD, bool is_untouched = false);

// It may hold messages that nobody will receive, such as the notices of a rank that has left.
void free_private_world(MPI_Comm& comm) noexcept;

}  // namespace icc::mpi
