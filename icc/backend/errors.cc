#include "icc/backend/errors.h"

#include <cstdio>

#include "icc/backend/state.h"

namespace icc::core {

using mpi::handler_of;

Diagnosis diagnose(MPI_Comm comm, std::string_view function,
                   const std::exception_ptr& failure) noexcept {
  const mpi::Cause cause = mpi::cause_of(failure);
  // A class cannot carry the cause, so that is printed, unless the program handles errors itself.
  if (!cause.is_printed && (backend_logs() || handler_of(comm) != MPI_ERRORS_RETURN)) {
    std::fprintf(stderr, "icc: %.*s: %s\n", static_cast<int>(function.size()), function.data(),
                 cause.message);
  }
  return {cause.error_class, cause.is_raised ? MPI_COMM_NULL : comm};
}

bool ends_the_job_on_error(MPI_Comm comm) {
#ifdef MPI_ERRORS_ABORT
  if (handler_of(comm) == MPI_ERRORS_ABORT) return true;
#endif
  return handler_of(comm) == MPI_ERRORS_ARE_FATAL;
}

}  // namespace icc::core
