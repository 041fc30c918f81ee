// What an exception means to each interface: iCC's code, MPI's class and the message.
#pragma once

#include <mpi.h>

#include <exception>
#include <stdexcept>
#include <string>

#include "icc/base/failure.h"

namespace icc::mpi {

// A mistake that has one of MPI's error classes, and no code of iCC's.
struct UsageError : std::runtime_error {
  UsageError(int error_class, const std::string& message)
      : std::runtime_error(message), code(error_class) {}
  int code;
};

struct Cause {
  core::Code code;
  int error_class;
  const char* message;      // It lasts as long as the exception does.
  bool is_printed = false;  // By one rank for all.
  bool is_raised = false;   // The host has called an error handler already.
};

// It allocates nothing, so that running out of memory can be reported too.
Cause cause_of(const std::exception_ptr& exception) noexcept;

int error_class_of(core::Code code);

// A failure that has been printed, if it is to be, and has yet to reach an error handler.
struct Diagnosis {
  // The handler may throw or jump, so the caller holds nothing, and is outside any catch block.
  int raise() const {
    if (comm != MPI_COMM_NULL) PMPI_Comm_call_errhandler(comm, error_class);
    return error_class;
  }

  int error_class = MPI_SUCCESS;
  MPI_Comm comm = MPI_COMM_NULL;  // Null if there is no handler to call.
};

// Only for comparing with the predefined ones.
MPI_Errhandler handler_of(MPI_Comm comm);

}  // namespace icc::mpi
