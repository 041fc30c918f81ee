// Fortran's collectives: each converts its arguments and calls MPI_X.
#include <algorithm>
#include <mutex>
#include <new>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "icc/backend/fortran/arguments.h"
#include "icc/backend/has_persistent.h"
#include "icc/runtime/collective_table.h"

#ifdef ICC_HAS_FORTRAN
namespace {

template <typename Function, typename... Arguments>
int make_request(MPI_Fint* handle, Function function, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  const int result = function(arguments..., &request);
  if (result == MPI_SUCCESS) *handle = PMPI_Request_c2f(request);
  return result;
}

}  // namespace
#endif

#ifdef ICC_FORTRAN_FOR_MPICH
ICC_FORTRAN(barrier, BARRIER, MPI_Barrier(PMPI_Comm_f2c(*comm)), const MPI_Fint* comm)
ICC_FORTRAN(ibarrier, IBARRIER, make_request(request, MPI_Ibarrier, PMPI_Comm_f2c(*comm)),
            const MPI_Fint* comm, MPI_Fint* request)
#ifdef ICC_HAS_PERSISTENT_COLLECTIVES
ICC_FORTRAN(barrier_init, BARRIER_INIT,
            make_request(request, MPI_Barrier_init, PMPI_Comm_f2c(*comm), PMPI_Info_f2c(*info)),
            const MPI_Fint* comm, const MPI_Fint* info, MPI_Fint* request)
#endif
#endif

#ifdef ICC_FORTRAN_FOR_OPEN_MPI

using SendBuffer = void*;
using ReceiveBuffer = void*;
using Count = const MPI_Fint*;
using Counts = const FortranIntegers*;
using Displacements = const FortranIntegers*;

namespace {

template <typename Function, typename... Arguments>
int call_c(Function function, Arguments... arguments) {
  return function(to_c(arguments)...);
}

template <typename Function, typename... Arguments>
int request_from_c(MPI_Fint* request, Function function, Arguments... arguments) {
  return make_request(request, function, to_c(arguments)...);
}

int count_peers(MPI_Comm comm) {
  if (comm == nullptr || comm == MPI_COMM_NULL) return 0;  // MPI_Alltoallw reports it.
  int is_inter = 0;
  int peers = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &peers);
  return peers;
}

// The host reads a call's arrays of types until that is over, which it is by the time that its
// handle stands for another.
void keep_types(MPI_Request request, std::vector<MPI_Datatype> types) {
  static std::mutex mutex;
  static auto& kept = *new std::unordered_map<MPI_Request, std::vector<MPI_Datatype>>;
  const std::scoped_lock lock(mutex);
  kept[request] = std::move(types);
}

// Any form of MPI_Alltoallw. The last of `more`, if there are any, is the address of a request.
template <auto kFunction, typename... More>
int alltoallw(void* send, const int* send_counts, const int* send_offsets, const int* send_types,
              void* receive, const int* counts, const int* offsets, const int* types, MPI_Comm comm,
              More... more) {
  const int peers = count_peers(comm);
  try {
    std::vector<MPI_Datatype> both(2 * static_cast<std::size_t>(peers));
    std::transform(types, types + peers, both.begin(), PMPI_Type_f2c);
    if (send != MPI_IN_PLACE)
      std::transform(send_types, send_types + peers, both.begin() + peers, PMPI_Type_f2c);
    const int result = kFunction(send, send_counts, send_offsets, both.data() + peers, receive,
                                 counts, offsets, both.data(), comm, more...);
    if constexpr (sizeof...(more) > 0) {
      if (result == MPI_SUCCESS)
        keep_types(*std::get<MPI_Request*>(std::tuple(more...)), std::move(both));
    }
    return result;
  } catch (const std::bad_alloc&) {
    PMPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
    return MPI_ERR_NO_MEM;
  }
}

}  // namespace

#ifdef ICC_HAS_PERSISTENT_COLLECTIVES
#define ICC_PERSISTENT(function, name, NAME, parameters, arguments)                             \
  ICC_FORTRAN(name##_init, NAME##_INIT,                                                         \
              request_from_c(request, function, ICC_LIST arguments, info), ICC_LIST parameters, \
              const FortranInfo* info, MPI_Fint* request)
#else
#define ICC_PERSISTENT(function, name, NAME, parameters, arguments)
#endif

#define ICC_FORMS(blocking, nonblocking, persistent, name, NAME, parameters, arguments)   \
  ICC_FORTRAN(name, NAME, call_c(blocking, ICC_LIST arguments), ICC_LIST parameters)      \
  ICC_FORTRAN(i##name, I##NAME, request_from_c(request, nonblocking, ICC_LIST arguments), \
              ICC_LIST parameters, MPI_Fint* request)                                     \
  ICC_PERSISTENT(persistent, name, NAME, parameters, arguments)
#define ICC_FORM(Name, name, NAME, parameters, arguments, ...) \
  ICC_FORMS(MPI_##Name, MPI_I##name, MPI_##Name##_init, name, NAME, parameters, arguments)
#define ICC_W_FORM(Name, name, NAME, parameters, arguments, ...)                             \
  ICC_FORMS(alltoallw<MPI_Alltoallw>, (alltoallw<MPI_Ialltoallw, MPI_Request*>),             \
            (alltoallw<MPI_Alltoallw_init, MPI_Info, MPI_Request*>), name, NAME, parameters, \
            arguments)

ICC_BARRIER(ICC_FORM)
ICC_COUNTED_COLLECTIVES(ICC_FORM, ICC_FORM)
ICC_NEIGHBOURHOOD(ICC_FORM)
ICC_ALLTOALLW(ICC_W_FORM)

#endif
