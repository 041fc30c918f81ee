// Fortran's calls that start and free a persistent request.
#include "icc/backend/fortran/entry_point.h"
#include "icc/backend/has_persistent.h"

#if defined(ICC_HAS_PERSISTENT_COLLECTIVES) && \
    (defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH))

namespace {

int on_request(int (*function)(MPI_Request*), MPI_Fint* handle) {
  MPI_Request request = PMPI_Request_f2c(*handle);
  const int result = function(&request);
  if (result == MPI_SUCCESS) *handle = PMPI_Request_c2f(request);
  return result;
}

// MPI defines this as starting them one by one, in any order.
int start_all(int count, MPI_Fint* handles) {
  int result = count < 0 ? MPI_Startall(count, nullptr) : MPI_SUCCESS;
  for (int index = 0; index < count && result == MPI_SUCCESS; ++index)
    result = on_request(MPI_Start, &handles[index]);
  return result;
}

}  // namespace

ICC_FORTRAN(start, START, on_request(MPI_Start, request), MPI_Fint* request)

ICC_FORTRAN(startall, STARTALL, start_all(*count, requests), const MPI_Fint* count,
            MPI_Fint* requests)

ICC_FORTRAN(request_free, REQUEST_FREE, on_request(MPI_Request_free, request), MPI_Fint* request)

#endif
