#include "icc/mpi/guard.h"

#include <cstdio>
#include <cstdlib>

#include "icc/cpp/error.h"

namespace icc::mpi {
namespace {

void print(const char* function, MPI_Comm comm, const char* message) {
  int rank = 0;
  if (is_running() && MPI_Comm_rank(comm, &rank) == MPI_SUCCESS) {
    std::fprintf(stderr, "icc: %s on rank %d: %s\n", function, rank, message);
  } else {
    std::fprintf(stderr, "icc: %s: %s\n", function, message);
  }
}

// The libraries check every argument but the buffers before they call libicc.
Cause current_cause() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    const auto code = static_cast<core::Code>(error.code());
    return {code, code == core::Code::argument ? MPI_ERR_BUFFER : error_class_of(code),
            error.what()};
  } catch (...) {
    return cause_of(std::current_exception());
  }
}

}  // namespace

void die(const char* function, int code, const std::string& message) {
  print(function, MPI_COMM_WORLD, message.c_str());
  if (is_running()) MPI_Abort(MPI_COMM_WORLD, code);
  std::abort();
}

Diagnosis diagnose(const char* function, MPI_Comm comm) noexcept {
  const Cause cause = current_cause();
  if (cause.is_raised) return {cause.error_class};
  if (comm == MPI_COMM_NULL) comm = MPI_COMM_WORLD;
  print(function, comm, cause.message);
  if (!is_running()) return {cause.error_class};
  // The host would only bury the message under one of its own.
  if (handler_of(comm) == MPI_ERRORS_ARE_FATAL) MPI_Abort(comm, cause.error_class);
  return {cause.error_class, comm};
}

void refuse_null(const char* what) {
  throw UsageError(MPI_ERR_ARG, std::string(what) + " is null; pass an address");
}

}  // namespace icc::mpi
