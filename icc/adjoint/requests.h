// The non-blocking calls that have not been waited for. Each function takes constant time a
// request.
#pragma once

#include <mpi.h>

#include "ampi/types.h"
#include "icc/adjoint/packed_message.h"

namespace icc::ampi {

void start_request(const Transfer& transfer, AMPI_Request_S& request);

int wait_for(const char* function, AMPI_Request_S* request, MPI_Status* status);

void forget(AMPI_Request_S& request);  // One that plain MPI has completed.

// Waits for a message, and completes it.
void finish(Message& message, MPI_Request& request, MPI_Status* status);

[[noreturn]] void refuse_unknown_request();
void check_none_pending();

}  // namespace icc::ampi
