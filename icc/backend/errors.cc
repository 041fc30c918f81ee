#include "icc/backend/errors.h"

#include <cstdio>

#include "icc/backend/state.h"
#include "icc/mpi/errors.h"

namespace icc::core {
namespace {

// Only for comparing with the predefined ones.
MPI_Errhandler handler_of(MPI_Comm comm) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS) return MPI_ERRHANDLER_NULL;
  MPI_Errhandler reference = handler;
  PMPI_Errhandler_free(&reference);
  return handler;
}

}  // namespace

Diagnosis diagnose(MPI_Comm comm, std::string_view function,
                   const std::exception_ptr& failure) noexcept {
  const mpi::Cause cause = mpi::cause_of(failure);
  // A class cannot carry the cause, so that is printed, unless the program handles errors itself.
  if (!cause.is_printed && (backend_logs() || handler_of(comm) != MPI_ERRORS_RETURN)) {
    std::fprintf(stderr, "icc: %.*s: %s\n", static_cast<int>(function.size()), function.data(),
                 cause.message);
  }
  return {cause.error_class, cause.is_raised};
}

int raise_on(MPI_Comm comm, Diagnosis diagnosis) {
  if (!diagnosis.is_raised) PMPI_Comm_call_errhandler(comm, diagnosis.error_class);
  return diagnosis.error_class;
}

bool ends_the_job_on_error(MPI_Comm comm) {
#ifdef MPI_ERRORS_ABORT
  if (handler_of(comm) == MPI_ERRORS_ABORT) return true;
#endif
  return handler_of(comm) == MPI_ERRORS_ARE_FATAL;
}

}  // namespace icc::core
