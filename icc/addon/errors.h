// How a mistake becomes a message and an MPI error.
#pragma once

#include <mpi.h>

#include <stdexcept>
#include <string>

namespace icc::addon {

struct Failure : std::runtime_error {
  Failure(int error_class, const std::string& message)
      : std::runtime_error(message), code(error_class) {}

  int code;
};

// The host has failed, and has already called its error handler.
struct HostFailure {
  int code;
};

inline void check(int code) {
  if (code != MPI_SUCCESS) throw HostFailure{code};
}

// Prints the message and ends the job, whether or not MPI is running.
[[noreturn]] void die(const char* function, int code, const std::string& message);

// Inside a catch block. Prints the exception, passes it to the communicator's error handler, and
// returns its code.
int report_exception(const char* function, MPI_Comm comm) noexcept;

// Runs the body of a C function, which no exception may leave.
template <typename Body>
int guarded(const char* function, MPI_Comm comm, Body body) noexcept {
  try {
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return report_exception(function, comm);
  }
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
