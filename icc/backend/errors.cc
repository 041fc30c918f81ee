#include "icc/backend/errors.h"

#include <cstdio>
#include <new>

#include "icc/backend/state.h"
#include "icc/base/failure.h"
#include "icc/mpi/host_failure.h"
#include "icc/runtime/verify/labels.h"

namespace icc::core {
namespace {

int class_of(Code code) {
  switch (code) {
    case Code::null:
      return MPI_ERR_BUFFER;
    case Code::op_null:
      return MPI_ERR_OP;
    case Code::datatype_mismatch:
    case Code::datatype_null:
      return MPI_ERR_TYPE;
    case Code::root:
      return MPI_ERR_ROOT;
    case Code::unequal_counts:
      return MPI_ERR_TRUNCATE;
    case Code::count:
      return MPI_ERR_COUNT;
    case Code::argument:
      return MPI_ERR_ARG;
    case Code::malloc:
      return MPI_ERR_NO_MEM;
    default:
      return MPI_ERR_OTHER;
  }
}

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
  // A class cannot carry the cause, so that is printed, unless the program handles errors itself.
  const auto print = [&](int error_class, const char* cause) {
    if (backend_logs() || handler_of(comm) != MPI_ERRORS_RETURN) {
      std::fprintf(stderr, "icc: %.*s: %s\n", static_cast<int>(function.size()), function.data(),
                   cause);
    }
    return Diagnosis{error_class};
  };
  try {
    std::rethrow_exception(failure);
  } catch (const ReportedFailure& known) {
    return {known.code() == Code::mismatch ? MPI_ERR_NOT_SAME : class_of(known.code())};
  } catch (const Failure& known) {
    return print(class_of(known.code()), known.what());
  } catch (const mpi::HostFailure& hosts) {
    return {hosts.code, true};
  } catch (const std::bad_alloc&) {
    return print(MPI_ERR_NO_MEM, "out of memory; free some, or lower ICC_CHUNK");
  } catch (const std::exception& error) {
    return print(MPI_ERR_INTERN, error.what());
  } catch (...) {
    return print(MPI_ERR_OTHER, "the operator threw an exception");
  }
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
