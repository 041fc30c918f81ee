// The non-blocking calls that have not been waited for. Each function takes constant time a
// request.
#pragma once

#include <mpi.h>

#include "ampi/types.h"
#include "icc/adjoint/message.h"

namespace icc::ampi {

void start_request(const Transfer& transfer, AMPI_Request_S& request);

// Where the library's own errors about it go. Null stands for the world.
MPI_Comm comm_of(const AMPI_Request_S* request);

void wait_for(AMPI_Request_S& request, MPI_Status* status);

// Waits for a message, and completes it.
void finish(Message& message, MPI_Request& request, MPI_Status* status);

[[noreturn]] void refuse_unknown_request();
void check_none_pending();

}  // namespace icc::ampi
