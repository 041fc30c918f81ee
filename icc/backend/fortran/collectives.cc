// Fortran's blocking collectives: each converts its arguments and calls MPI_X.
#include <algorithm>
#include <new>
#include <type_traits>
#include <vector>

#include "icc/backend/fortran/entry_point.h"
#include "icc/runtime/collective_table.h"

#ifdef ICC_FORTRAN_FOR_MPICH
ICC_FORTRAN(barrier, BARRIER, MPI_Barrier(PMPI_Comm_f2c(*comm)), const MPI_Fint* comm)
#endif

#ifdef ICC_FORTRAN_FOR_OPEN_MPI

static_assert(std::is_same_v<MPI_Fint, int>,
              "icc: the drop-in needs an Open MPI whose Fortran INTEGER is a C int");

// Fortran's MPI_IN_PLACE and MPI_BOTTOM are common blocks, known by their addresses. The names are
// weak, as the host defines one spelling of each, or none if it was built without Fortran.
#define ICC_FORTRAN_SENTINEL(test, name, NAME)                                     \
  ICC_FORTRAN_EXPORT __attribute__((weak)) MPI_Fint name, name##_, name##__, NAME; \
  static bool test(const void* address) {                                          \
    return address != nullptr && (address == &(name) || address == &name##_ ||     \
                                  address == &name##__ || address == &(NAME));     \
  }

ICC_FORTRAN_SENTINEL(is_in_place, mpi_fortran_in_place, MPI_FORTRAN_IN_PLACE)
ICC_FORTRAN_SENTINEL(is_bottom, mpi_fortran_bottom, MPI_FORTRAN_BOTTOM)

// Fortran passes everything by reference. These types tell its integers apart.
struct FortranIntegers {
  MPI_Fint first;
};
struct FortranType {
  MPI_Fint handle;
};
struct FortranOp {
  MPI_Fint handle;
};
struct FortranComm {
  MPI_Fint handle;
};
using SendBuffer = void*;
using ReceiveBuffer = void*;
using Count = const MPI_Fint*;
using Counts = const FortranIntegers*;
using Displacements = const FortranIntegers*;
using TypeHandle = const FortranType*;
using TypeHandles = const FortranIntegers*;
using OpHandle = const FortranOp*;
using Rank = const MPI_Fint*;
using CommHandle = const FortranComm*;

namespace {

void* to_c(void* address) {
  if (is_in_place(address)) return MPI_IN_PLACE;
  return is_bottom(address) ? MPI_BOTTOM : address;
}
int to_c(const MPI_Fint* integer) { return *integer; }
const int* to_c(Counts array) { return reinterpret_cast<const int*>(array); }
MPI_Datatype to_c(TypeHandle type) { return PMPI_Type_f2c(type->handle); }
MPI_Op to_c(OpHandle op) { return PMPI_Op_f2c(op->handle); }
MPI_Comm to_c(CommHandle comm) { return PMPI_Comm_f2c(comm->handle); }

template <typename Function, typename... Arguments>
int call_c(Function function, Arguments... arguments) {
  return function(to_c(arguments)...);
}

int count_peers(MPI_Comm comm) {
  if (comm == nullptr || comm == MPI_COMM_NULL) return 0;  // MPI_Alltoallw reports it.
  int is_inter = 0;
  int peers = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &peers);
  return peers;
}

std::vector<MPI_Datatype> c_types(const int* handles, int count) {
  std::vector<MPI_Datatype> types(count);
  std::transform(handles, handles + count, types.begin(), PMPI_Type_f2c);
  return types;
}

int alltoallw(void* send, const int* send_counts, const int* send_offsets, const int* send_types,
              void* receive, const int* counts, const int* offsets, const int* types,
              MPI_Comm comm) {
  const int peers = count_peers(comm);
  try {
    return MPI_Alltoallw(send, send_counts, send_offsets,
                         c_types(send_types, send == MPI_IN_PLACE ? 0 : peers).data(), receive,
                         counts, offsets, c_types(types, peers).data(), comm);
  } catch (const std::bad_alloc&) {
    PMPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
    return MPI_ERR_NO_MEM;
  }
}

}  // namespace

#define ICC_FORM(Name, name, NAME, parameters, arguments, ...) \
  ICC_FORTRAN(name, NAME, call_c(MPI_##Name, ICC_LIST arguments), ICC_LIST parameters)
#define ICC_W_FORM(Name, name, NAME, parameters, arguments, ...) \
  ICC_FORTRAN(name, NAME, call_c(alltoallw, ICC_LIST arguments), ICC_LIST parameters)

ICC_BARRIER(ICC_FORM)
ICC_COUNTED_COLLECTIVES(ICC_FORM, ICC_FORM)
ICC_ALLTOALLW(ICC_W_FORM)

#endif
