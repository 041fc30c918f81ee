// Fortran's Wait and Test calls. In both hosts a status has the same layout as in C.
#include <mpi.h>

#include <algorithm>
#include <new>
#include <vector>

#include "icc/backend/fortran/entry_point.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH)

#ifdef ICC_FORTRAN_FOR_OPEN_MPI
ICC_FORTRAN_SENTINEL(ignores_one, mpi_fortran_status_ignore, MPI_FORTRAN_STATUS_IGNORE)
ICC_FORTRAN_SENTINEL(ignores_all, mpi_fortran_statuses_ignore, MPI_FORTRAN_STATUSES_IGNORE)
#else
static bool ignores_one(const void* address) { return address == MPI_F08_STATUS_IGNORE; }
static bool ignores_all(const void* address) { return address == MPI_F08_STATUSES_IGNORE; }
#endif

using Integer = const MPI_Fint*;

namespace {

MPI_Status* to_c(MPI_Status* status) {
  if (ignores_one(status)) return MPI_STATUS_IGNORE;
  return ignores_all(status) ? MPI_STATUSES_IGNORE : status;
}

template <typename Function, typename... Arguments>
int on_one(Function function, MPI_Fint* handle, Arguments... arguments) {
  MPI_Request request = PMPI_Request_f2c(*handle);
  const int result = function(&request, arguments...);
  *handle = PMPI_Request_c2f(request);
  return result;
}

template <typename Function, typename... Arguments>
int on_array(Function function, int count, MPI_Fint* handles, Arguments... arguments) {
  std::vector<MPI_Request> requests;
  try {
    requests.resize(std::max(count, 0));
  } catch (const std::bad_alloc&) {
    PMPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
    return MPI_ERR_NO_MEM;
  }
  for (int index = 0; index < count; ++index) requests[index] = PMPI_Request_f2c(handles[index]);
  const int result = function(count, requests.data(), arguments...);
  for (int index = 0; index < count; ++index) handles[index] = PMPI_Request_c2f(requests[index]);
  return result;
}

// Fortran counts from 1.
template <typename Function, typename... Arguments>
int on_any(Function function, int count, MPI_Fint* handles, MPI_Fint* index,
           Arguments... arguments) {
  *index = MPI_UNDEFINED;
  const int result = on_array(function, count, handles, index, arguments...);
  if (*index != MPI_UNDEFINED) ++*index;
  return result;
}

int on_some(decltype(&MPI_Waitsome) function, int count, MPI_Fint* handles, MPI_Fint* done,
            MPI_Fint* indices, MPI_Status* statuses) {
  *done = MPI_UNDEFINED;
  const int result = on_array(function, count, handles, done, indices, to_c(statuses));
  for (int place = 0; *done != MPI_UNDEFINED && place < *done; ++place) ++indices[place];
  return result;
}

}  // namespace

ICC_FORTRAN(wait, WAIT, on_one(MPI_Wait, request, to_c(status)), MPI_Fint* request,
            MPI_Status* status)
ICC_FORTRAN(test, TEST, on_one(MPI_Test, request, flag, to_c(status)), MPI_Fint* request,
            MPI_Fint* flag, MPI_Status* status)
ICC_FORTRAN(request_get_status, REQUEST_GET_STATUS,
            MPI_Request_get_status(PMPI_Request_f2c(*request), flag, to_c(status)), Integer request,
            MPI_Fint* flag, MPI_Status* status)
ICC_FORTRAN(waitall, WAITALL, on_array(MPI_Waitall, *count, requests, to_c(statuses)),
            Integer count, MPI_Fint* requests, MPI_Status* statuses)
ICC_FORTRAN(testall, TESTALL, on_array(MPI_Testall, *count, requests, flag, to_c(statuses)),
            Integer count, MPI_Fint* requests, MPI_Fint* flag, MPI_Status* statuses)
ICC_FORTRAN(waitany, WAITANY, on_any(MPI_Waitany, *count, requests, index, to_c(status)),
            Integer count, MPI_Fint* requests, MPI_Fint* index, MPI_Status* status)
ICC_FORTRAN(testany, TESTANY, on_any(MPI_Testany, *count, requests, index, flag, to_c(status)),
            Integer count, MPI_Fint* requests, MPI_Fint* index, MPI_Fint* flag, MPI_Status* status)
ICC_FORTRAN(waitsome, WAITSOME, on_some(MPI_Waitsome, *count, requests, done, indices, statuses),
            Integer count, MPI_Fint* requests, MPI_Fint* done, MPI_Fint* indices,
            MPI_Status* statuses)
ICC_FORTRAN(testsome, TESTSOME, on_some(MPI_Testsome, *count, requests, done, indices, statuses),
            Integer count, MPI_Fint* requests, MPI_Fint* done, MPI_Fint* indices,
            MPI_Status* statuses)

#endif
