#include "icc/addon/errors.h"

#include <cstdio>
#include <cstdlib>
#include <new>

#include "icc/cpp/error.h"

namespace icc::addon {
namespace {

void print(const char* function, MPI_Comm comm, const char* message) {
  int rank = 0;
  if (mpi_is_running() && MPI_Comm_rank(comm, &rank) == MPI_SUCCESS) {
    std::fprintf(stderr, "icc: %s on rank %d: %s\n", function, rank, message);
  } else {
    std::fprintf(stderr, "icc: %s: %s\n", function, message);
  }
}

int error_class_of(const Error& error) {
  switch (error.code()) {
    case iCC_g_ERROR_NULL:
    case iCC_g_ERROR_ARGUMENT:
      return MPI_ERR_BUFFER;
    case iCC_g_ERROR_COMM_NULL:
    case iCC_g_ERROR_INTERCOMMUNICATOR:
    case iCC_g_ERROR_MEMBERSHIP:
      return MPI_ERR_COMM;
    case iCC_g_ERROR_ROOT:
      return MPI_ERR_ROOT;
    case iCC_g_ERROR_COUNT:
      return MPI_ERR_COUNT;
    case iCC_g_ERROR_UNEQUAL_COUNTS:
      return MPI_ERR_TRUNCATE;
    default:
      return MPI_ERR_OTHER;
  }
}

Diagnosis printed(const char* function, MPI_Comm comm, int code, const char* message) {
  if (comm == MPI_COMM_NULL) comm = MPI_COMM_WORLD;
  print(function, comm, message);
  return {code, mpi_is_running() ? comm : MPI_COMM_NULL};
}

}  // namespace

int Diagnosis::raise() const {
  if (comm == MPI_COMM_NULL) return code;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(comm, &handler);
  // The host would only bury the message under one of its own.
  if (handler == MPI_ERRORS_ARE_FATAL) MPI_Abort(comm, code);
  MPI_Errhandler_free(&handler);
  MPI_Comm_call_errhandler(comm, code);
  return code;
}

void die(const char* function, int code, const std::string& message) {
  print(function, MPI_COMM_WORLD, message.c_str());
  if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, code);
  std::abort();
}

Diagnosis diagnose(const char* function, MPI_Comm comm) noexcept {
  try {
    throw;
  } catch (const HostFailure& failure) {
    return {failure.code};
  } catch (const Failure& failure) {
    return printed(function, comm, failure.code, failure.what());
  } catch (const Error& error) {
    return printed(function, comm, error_class_of(error), error.what());
  } catch (const std::bad_alloc&) {
    return printed(function, comm, MPI_ERR_NO_MEM, "out of memory; free some, or record less");
  } catch (const std::exception& exception) {
    return printed(function, comm, MPI_ERR_OTHER, exception.what());
  } catch (...) {
    return printed(function, comm, MPI_ERR_OTHER, "a callback threw an exception; catch it inside");
  }
}

void refuse_null(const char* what) {
  throw Failure(MPI_ERR_ARG, std::string(what) + " is null; pass an address");
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  check(MPI_Comm_rank(comm, &rank));
  return rank;
}

int ranks_in(MPI_Comm comm) {
  int size = 0;
  check(MPI_Comm_size(comm, &size));
  return size;
}

}  // namespace icc::addon
