// Turns the library's failures into MPI's.
#pragma once

#include <mpi.h>

#include <exception>
#include <string_view>

#include "icc/mpi/errors.h"

namespace icc::core {

using mpi::Diagnosis;

// Prints the cause, if the user is to see it.
Diagnosis diagnose(MPI_Comm comm, std::string_view function,
                   const std::exception_ptr& failure) noexcept;

bool ends_the_job_on_error(MPI_Comm comm);

}  // namespace icc::core
