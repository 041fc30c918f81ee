// Preloaded in front of the host or the drop-in, these time each collective and pass it on.
#include <dlfcn.h>
#include <mpi.h>

#include "benchmarks/applications/timer/log.h"
#include "icc/runtime/collective_table.h"

namespace icc::bench {
namespace {

// A Fortran entry point may go through C's, and an implementation may call MPI itself.
thread_local bool within_a_call = false;

template <typename Call, typename Log>
void time_outermost(Call call, Log log) {
  if (within_a_call) return call();
  within_a_call = true;
  const std::int64_t entered = now();
  call();
  log(entered, now());
  within_a_call = false;
}

// Returns the call's error code. A failed call is not logged, as its handles may be bad.
template <typename Call>
int time_collective(const char* name, MPI_Comm comm, const MPI_Request* request, Call call) {
  int code = MPI_SUCCESS;
  time_outermost([&] { code = call(); },
                 [&](std::int64_t entered, std::int64_t left) {
                   if (code != MPI_SUCCESS) return;
                   log_call(name, comm, entered, left, request ? *request : MPI_REQUEST_NULL);
                 });
  return code;
}

}  // namespace

#define ICC_EXPORT extern "C" __attribute__((visibility("default")))
#define ICC_FIND_NEXT(symbol) \
  static const auto kNext = reinterpret_cast<decltype(&symbol)>(dlsym(RTLD_NEXT, #symbol))
#define ICC_EACH_COLLECTIVE(X) ICC_BARRIER(X) ICC_COUNTED_COLLECTIVES(X, X) ICC_ALLTOALLW(X)

namespace c_form {

using SendBuffer = const void*;
using ReceiveBuffer = void*;
using Count = int;
using Counts = const int*;
using Displacements = const int*;
using TypeHandle = MPI_Datatype;
using TypeHandles = const MPI_Datatype*;
using OpHandle = MPI_Op;
using Rank = int;
using CommHandle = MPI_Comm;

#define ICC_TIMED_IN_C(Name, name, NAME, parameters, arguments, ...)               \
  ICC_EXPORT int MPI_##Name parameters {                                           \
    ICC_FIND_NEXT(MPI_##Name);                                                     \
    return time_collective(#name, comm, nullptr, [&] { return kNext arguments; }); \
  }                                                                                \
  ICC_EXPORT int MPI_I##name(ICC_LIST parameters, MPI_Request* request) {          \
    ICC_FIND_NEXT(MPI_I##name);                                                    \
    return time_collective("i" #name, comm, request,                               \
                           [&] { return kNext(ICC_LIST arguments, request); });    \
  }
ICC_EACH_COLLECTIVE(ICC_TIMED_IN_C)

ICC_EXPORT int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  ICC_FIND_NEXT(MPI_Wait);
  MPI_Request awaited = *request;
  int code = MPI_SUCCESS;
  time_outermost(
      [&] { code = kNext(request, status); },
      [&](std::int64_t entered, std::int64_t left) { log_wait(awaited, entered, left); });
  return code;
}

}  // namespace c_form

#ifdef OPEN_MPI
// Open MPI's Fortran bindings bypass C's entry points. These are gfortran's names for the blocking
// calls of mpif.h and the mpi module, which pass everything by reference.
namespace fortran_form {

using SendBuffer = void*;
using ReceiveBuffer = void*;
using Count = void*;
using Counts = void*;
using Displacements = void*;
using TypeHandle = void*;
using TypeHandles = void*;
using OpHandle = void*;
using Rank = void*;
using CommHandle = const MPI_Fint*;

#define ICC_TIMED_IN_FORTRAN(Name, name, NAME, parameters, arguments, ...) \
  ICC_EXPORT void mpi_##name##_(ICC_LIST parameters, MPI_Fint* error) {    \
    ICC_FIND_NEXT(mpi_##name##_);                                          \
    time_collective(#name, PMPI_Comm_f2c(*comm), nullptr, [&] {            \
      kNext(ICC_LIST arguments, error);                                    \
      return *error;                                                       \
    });                                                                    \
  }
ICC_EACH_COLLECTIVE(ICC_TIMED_IN_FORTRAN)

}  // namespace fortran_form
#endif
}  // namespace icc::bench
