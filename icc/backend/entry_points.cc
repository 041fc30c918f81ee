// The MPI functions that the drop-in defines, other than the _c forms.

using Count = int;
using Displacement = int;
#define ICC_FORM(name) name

#include "icc/backend/counted_entry_points.h"
#include "icc/backend/host_check.h"
#include "icc/mpi/types/operator_hold.h"

namespace {

// Before the program can pass a handle of another MPI to anything.
__attribute__((constructor)) void check_host_on_loading() { stop_under_wrong_host(); }

// A profiling library behind this one may need to see the calls that this one only watches.
template <typename Function>
Function* next_or_host(const char* name, Function* host) {
  void* const next = next_definition(name);
  return next != nullptr ? reinterpret_cast<Function*>(next) : host;
}

template <typename Initialise>
int initialise_and_start(Initialise initialise) {
  stop_under_wrong_host();  // An interpreter loads its MPI late.
  const int result = initialise();
  if (result != MPI_SUCCESS) return result;
  Diagnosis diagnosis;
  try {
    start_backend();
    return MPI_SUCCESS;
  } catch (...) {
    diagnosis = diagnose(MPI_COMM_WORLD, "MPI_Init", std::current_exception());
  }
  return raise_on(MPI_COMM_WORLD, diagnosis);
}

}  // namespace

ICC_ENTRY_POINT MPI_Init(int* argc, char*** argv) {
  return initialise_and_start([&] { return next_or_host("MPI_Init", PMPI_Init)(argc, argv); });
}

ICC_ENTRY_POINT MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return initialise_and_start([&] {
    return next_or_host("MPI_Init_thread", PMPI_Init_thread)(argc, argv, required, provided);
  });
}

ICC_ENTRY_POINT MPI_Finalize() {
  if (kSimulated) finish_backend();  // Elsewhere an attribute of MPI_COMM_SELF does this.
  return next_or_host("MPI_Finalize", PMPI_Finalize)();
}

ICC_ENTRY_POINT MPI_Comm_free(MPI_Comm* comm) {
  static const auto kNext = next_or_host("MPI_Comm_free", PMPI_Comm_free);
  return free_communicator(comm, kNext);
}

ICC_ENTRY_POINT MPI_Comm_disconnect(MPI_Comm* comm) {
  return free_communicator(comm, next_or_host("MPI_Comm_disconnect", PMPI_Comm_disconnect));
}

ICC_ENTRY_POINT MPI_Comm_set_attr(MPI_Comm comm, int key, void* value) {
  static const auto kNext = next_or_host("MPI_Comm_set_attr", PMPI_Comm_set_attr);
  const int result = precede_attribute(comm);
  return result == MPI_SUCCESS ? kNext(comm, key, value) : result;
}

ICC_ENTRY_POINT MPI_Op_free(MPI_Op* op) {
  static const auto kNext = next_or_host("MPI_Op_free", PMPI_Op_free);
  return free_operator(op, kNext);
}

ICC_ENTRY_POINT MPI_Barrier(MPI_Comm comm) {
  return dispatch(
      Collective::barrier, comm, [](Arguments) {}, [&] { return PMPI_Barrier(comm); });
}
