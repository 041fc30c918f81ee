// Lets the host MPI move the program's own messages, while a rank waits on something else.
#pragma once

namespace icc::mpi {

void poll_host();

}  // namespace icc::mpi
