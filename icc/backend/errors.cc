#include "icc/backend/errors.h"

#include <cstdio>
#include <new>

#include "icc/backend/state.h"
#include "icc/runtime/verify_labels.h"
#include "icc/transport/error.h"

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

bool returns_errors(MPI_Comm comm) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS) return false;
  const bool returns = handler == MPI_ERRORS_RETURN;
  PMPI_Errhandler_free(&handler);
  return returns;
}

}  // namespace

int raise_on(MPI_Comm comm, std::string_view function) noexcept {
  // A class cannot carry the cause, so that is printed, unless the program handles errors itself.
  const auto raise = [&](int error_class, const char* cause) {
    if (backend_logs() || !returns_errors(comm)) {
      std::fprintf(stderr, "icc: %.*s: %s\n", static_cast<int>(function.size()), function.data(),
                   cause);
    }
    PMPI_Comm_call_errhandler(comm, error_class);
    return error_class;
  };
  try {
    throw;
  } catch (const ReportedFailure& failure) {
    const int error_class =
        failure.code() == Code::mismatch ? MPI_ERR_NOT_SAME : class_of(failure.code());
    PMPI_Comm_call_errhandler(comm, error_class);
    return error_class;
  } catch (const Failure& failure) {
    return raise(class_of(failure.code()), failure.what());
  } catch (const std::bad_alloc&) {
    return raise(MPI_ERR_NO_MEM, "out of memory; free some, or lower ICC_CHUNK");
  } catch (const std::exception& error) {
    return raise(MPI_ERR_INTERN, error.what());
  } catch (...) {
    return raise(MPI_ERR_OTHER, "the operator threw an exception");
  }
}

}  // namespace icc::core
