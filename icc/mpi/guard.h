// How a mistake in a call of an optional library becomes a message and an MPI error.
#pragma once

#include <mpi.h>

#include <string>

#include "icc/mpi/errors.h"
#include "icc/mpi/host.h"

namespace icc::mpi {

// Prints the message and ends the job, whether or not MPI is running.
[[noreturn]] void die(const char* function, int code, const std::string& message);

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

}  // namespace icc::mpi
