#include "icc/mpi/poll.h"

#include <mpi.h>

namespace icc::mpi {
namespace {

MPI_Request endless_request() {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Grequest_start([](void*, MPI_Status*) -> int { return MPI_SUCCESS; },
                      [](void*) -> int { return MPI_SUCCESS; },
                      [](void*, int) -> int { return MPI_SUCCESS; }, nullptr, &request);
  return request;
}

}  // namespace

// Every host makes progress when it is asked about a request that is not complete. A probe does not
// drive them all, Open MPI over PSM2 for one. Unlike a receive that never matches, a generalised
// request is in no queue that messages search, and needs no cancelling before MPI ends.
void poll_host() {
  static const MPI_Request kRequest = endless_request();
  int is_complete = 0;
  PMPI_Request_get_status(kRequest, &is_complete, MPI_STATUS_IGNORE);
}

}  // namespace icc::mpi
