// Turns the library's failures into MPI's.
#pragma once

#include <mpi.h>

#include <exception>
#include <string_view>

namespace icc::core {

struct Diagnosis {
  int error_class = MPI_SUCCESS;
  bool is_raised = false;  // The host has called an error handler already.
};

// Prints the cause, if the user is to see it.
Diagnosis diagnose(MPI_Comm comm, std::string_view function,
                   const std::exception_ptr& failure) noexcept;

// Calls the communicator's error handler, and returns the error class. The handler may throw or
// jump, so the caller holds nothing, and is outside any catch block.
int raise_on(MPI_Comm comm, Diagnosis diagnosis);

bool ends_the_job_on_error(MPI_Comm comm);

}  // namespace icc::core
