// An error code from the host MPI, as an exception.
#pragma once

#include <mpi.h>

namespace icc::mpi {

// The host has failed, and has already called its error handler.
struct HostFailure {
  int code;
};

inline void check(int code) {
  if (code != MPI_SUCCESS) throw HostFailure{code};
}

}  // namespace icc::mpi
