// A communicator's shape as a grid.
#pragma once

#include <mpi.h>

#include <memory>

#include "icc/capi/comm_handle.h"
#include "icc/groups/cartesian.h"

namespace icc::core {

const Cartesian& grid_of(const Comm& comm);  // Throws if it has none.

std::shared_ptr<const Cartesian> grid_of_host(MPI_Comm comm);  // Null unless it is Cartesian.

// The ranks that a shift receives from and sends to. Either may be kNoRank.
struct ShiftPeers {
  int source;
  int destination;
};
ShiftPeers shift_peers(const Comm& comm, long axis, long distance);

}  // namespace icc::core
