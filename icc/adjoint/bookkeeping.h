// What the library itself takes out of the stores. For it, a missing entry is not fatal.
#pragma once

#include "ampi/types.h"

namespace icc::ampi {

bool take_stored_request(MPI_Request plain, AMPI_Request_S& request);
void forget_stored_window(MPI_Win* plain);

}  // namespace icc::ampi
