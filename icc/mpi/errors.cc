#include "icc/mpi/errors.h"

#include <new>
#include <stdexcept>

#include "icc/mpi/host_failure.h"

namespace icc::mpi {

using core::Code;

int error_class_of(Code code) {
  switch (code) {
    case Code::null:
      return MPI_ERR_BUFFER;
    case Code::op_null:
      return MPI_ERR_OP;
    case Code::datatype_mismatch:
    case Code::datatype_null:
      return MPI_ERR_TYPE;
    case Code::comm_null:
    case Code::intercommunicator:
    case Code::membership:
      return MPI_ERR_COMM;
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

Cause cause_of(const std::exception_ptr& exception) noexcept {
  constexpr Cause kNoMemory{Code::malloc, MPI_ERR_NO_MEM,
                            "out of memory; free some, or use shorter vectors"};
  try {
    std::rethrow_exception(exception);
  } catch (const core::ReportedFailure& failure) {
    const Code code = failure.code();
    return {code, code == Code::mismatch ? MPI_ERR_NOT_SAME : error_class_of(code), failure.what(),
            true};
  } catch (const core::Failure& failure) {
    return {failure.code(), error_class_of(failure.code()), failure.what()};
  } catch (const UsageError& error) {
    return {Code::argument, error.code, error.what()};
  } catch (const HostFailure& failure) {
    return {Code::transport, failure.code, "the host MPI failed; see its error handler", true,
            true};
  } catch (const std::bad_alloc&) {
    return kNoMemory;
  } catch (const std::length_error&) {
    return kNoMemory;
  } catch (const std::exception& error) {
    return {Code::argument, MPI_ERR_OTHER, error.what()};
  } catch (...) {
    return {Code::argument, MPI_ERR_OTHER, "a callback threw an exception; catch it inside"};
  }
}

MPI_Errhandler handler_of(MPI_Comm comm) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS) return MPI_ERRHANDLER_NULL;
  MPI_Errhandler reference = handler;
  PMPI_Errhandler_free(&reference);
  return handler;
}

}  // namespace icc::mpi
