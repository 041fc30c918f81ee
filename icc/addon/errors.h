// How a mistake becomes a message and an MPI error.
#pragma once

#include <mpi.h>

#include <stdexcept>
#include <string>

#include "icc/mpi/host_failure.h"

namespace icc::addon {

struct Failure : std::runtime_error {
  Failure(int error_class, const std::string& message)
      : std::runtime_error(message), code(error_class) {}

  int code;
};

using mpi::check;
using mpi::HostFailure;

// Prints the message and ends the job, whether or not MPI is running.
[[noreturn]] void die(const char* function, int code, const std::string& message);

// A failure that has been printed, and has yet to reach an error handler.
struct Diagnosis {
  // The handler may throw or jump, so call this outside any catch block.
  int raise() const;

  int code = MPI_SUCCESS;
  MPI_Comm comm = MPI_COMM_NULL;  // Null if there is no handler to call.
};

Diagnosis diagnose(const char* function, MPI_Comm comm) noexcept;  // Inside a catch block.

// Runs the body of a C function, which no exception of ours may leave. where() gives the
// communicator that takes the error.
template <typename Where, typename Body>
int guarded_on(const char* function, Where where, Body body) {
  Diagnosis diagnosis;
  try {
    body();
    return MPI_SUCCESS;
  } catch (...) {
    diagnosis = diagnose(function, where());
  }
  return diagnosis.raise();
}

template <typename Body>
int guarded(const char* function, MPI_Comm comm, Body body) {
  return guarded_on(
      function, [comm] { return comm; }, body);
}

[[noreturn, gnu::cold]] void refuse_null(const char* what);

template <typename T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) refuse_null(what);
  return *pointer;
}

bool mpi_is_running();
int rank_in(MPI_Comm comm);
int ranks_in(MPI_Comm comm);

}  // namespace icc::addon
