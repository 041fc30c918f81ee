// Turns the library's failures into MPI's.
#pragma once

#include <mpi.h>

#include <string_view>

namespace icc::core {

// Inside a catch block. Calls the communicator's error handler, and returns the error class.
int raise_on(MPI_Comm comm, std::string_view function) noexcept;

}  // namespace icc::core
