// The calls that have no derivative, and only start the library before they go to MPI. A
// communicator gets its CommState with its first call, and recorded calls keep that alive.
#include "ampi/ampi.h"
#include "icc/adjoint/errors.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

// `comm` is that of a collective call.
template <typename Function, typename... Arguments>
int pass_on(const char* name, MPI_Comm comm, Function function, Arguments... arguments) {
  // MPI allows some of these before it starts, and in the callbacks of MPI_Finalize.
  const bool may_start = running != nullptr || is_startable();
  const int code =
      may_start ? guarded(name, comm, [&] { start_if_all_are_in(comm); }) : MPI_SUCCESS;
  return code != MPI_SUCCESS ? code : function(arguments...);
}

int detach(const char* name, void* buffer, int* size) {
  return guarded(name, MPI_COMM_WORLD, [&] {
    if (running != nullptr) running->buffered_sends.drain();
    check(MPI_Buffer_detach(buffer, size));
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Comm_size(MPI_Comm comm, int* size) {
  return pass_on(__func__, MPI_COMM_NULL, MPI_Comm_size, comm, size);
}

int AMPI_Comm_rank(MPI_Comm comm, int* rank) {
  return pass_on(__func__, MPI_COMM_NULL, MPI_Comm_rank, comm, rank);
}

int AMPI_Get_processor_name(char* name, int* resultlen) {
  return pass_on(__func__, MPI_COMM_NULL, MPI_Get_processor_name, name, resultlen);
}

int AMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int* size) {
  return pass_on(__func__, MPI_COMM_NULL, MPI_Pack_size, incount, datatype, comm, size);
}

// Active messages and their adjoints are sent from copies, so neither needs the buffer.
#define ICC_BUFFER_CALLS(suffix)                                              \
  int AMPI_Buffer_attach##suffix(void* buffer, int size) {                    \
    return pass_on(__func__, MPI_COMM_NULL, MPI_Buffer_attach, buffer, size); \
  }                                                                           \
  int AMPI_Buffer_detach##suffix(void* buffer, int* size) { return detach(__func__, buffer, size); }

ICC_BUFFER_CALLS()
ICC_BUFFER_CALLS(_NT)

#define ICC_COMMUNICATOR_CALLS(prefix, suffix)                                        \
  int prefix##Comm_dup##suffix(MPI_Comm comm, MPI_Comm* made) {                       \
    return pass_on(__func__, comm, MPI_Comm_dup, comm, made);                         \
  }                                                                                   \
  int prefix##Comm_split##suffix(MPI_Comm comm, int color, int key, MPI_Comm* made) { \
    return pass_on(__func__, comm, MPI_Comm_split, comm, color, key, made);           \
  }                                                                                   \
  int prefix##Comm_create##suffix(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {   \
    return pass_on(__func__, comm, MPI_Comm_create, comm, group, made);               \
  }                                                                                   \
  int prefix##Comm_free##suffix(MPI_Comm* comm) { return MPI_Comm_free(comm); }

ICC_COMMUNICATOR_CALLS(AMPI_, )
ICC_COMMUNICATOR_CALLS(AMPI_, _NT)
ICC_COMMUNICATOR_CALLS(TLS_AMPI_, )
ICC_COMMUNICATOR_CALLS(TLS_AMPI_, _NT)
