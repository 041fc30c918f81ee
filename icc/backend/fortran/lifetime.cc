// Fortran's calls that start and end MPI, or free what a collective may be using. Those that they
// replace do nothing but call PMPI_X.
#include "icc/backend/fortran/entry_point.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH)

ICC_FORTRAN(init, INIT, MPI_Init(nullptr, nullptr))

ICC_FORTRAN(init_thread, INIT_THREAD, MPI_Init_thread(nullptr, nullptr, *required, provided),
            const MPI_Fint* required, MPI_Fint* provided)

ICC_FORTRAN(finalize, FINALIZE, MPI_Finalize())

namespace {

int free_comm(MPI_Fint* handle, int (*function)(MPI_Comm*)) {
  MPI_Comm comm = PMPI_Comm_f2c(*handle);
  const int result = function(&comm);
  if (result == MPI_SUCCESS) *handle = PMPI_Comm_c2f(comm);
  return result;
}

int free_op(MPI_Fint* handle) {
  MPI_Op op = PMPI_Op_f2c(*handle);
  const int result = MPI_Op_free(&op);
  if (result == MPI_SUCCESS) *handle = PMPI_Op_c2f(op);
  return result;
}

}  // namespace

ICC_FORTRAN(comm_free, COMM_FREE, free_comm(comm, MPI_Comm_free), MPI_Fint* comm)

ICC_FORTRAN(comm_disconnect, COMM_DISCONNECT, free_comm(comm, MPI_Comm_disconnect), MPI_Fint* comm)

ICC_FORTRAN(op_free, OP_FREE, free_op(op), MPI_Fint* op)

#endif
