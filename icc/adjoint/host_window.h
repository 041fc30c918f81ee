// A window of the host's, over memory at any address.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "icc/adjoint/comm_state.h"

namespace icc::ampi {

struct Exposure {
  std::int64_t size;
  std::int64_t unit;
  std::int64_t padding = 0;  // The bytes in front of the base that the host's window has too.
};

struct HostWindow {
  void create(const CommState& state, void* base, Exposure own, MPI_Info info);  // Collective.
  MPI_Aint displacement(int target, MPI_Aint place) const;

  MPI_Win handle = MPI_WIN_NULL;
  std::vector<Exposure> exposures;  // By rank.
};

}  // namespace icc::ampi
