// Lets the host MPI move the program's own messages, while a rank waits on something else.
#pragma once

#include <mpi.h>

namespace icc::mpi {

void poll_host();

// Set while MPICH's progress engine calls us, as it must not be entered again. It says whether a
// request is complete. There is one thread then.
inline int (*is_complete_without_polling)(MPI_Request) = nullptr;

}  // namespace icc::mpi
