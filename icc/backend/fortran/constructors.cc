// Fortran's calls that make a communicator, which must do as C's do on the other ranks.
#include <algorithm>
#include <new>
#include <vector>

#include "icc/backend/fortran/entry_point.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH)

using Integer = const MPI_Fint*;

namespace {

template <typename Function, typename... Arguments>
int construct(Function function, Integer comm, MPI_Fint* made, Arguments... arguments) {
  MPI_Comm handle = MPI_COMM_NULL;
  const int result = function(PMPI_Comm_f2c(*comm), arguments..., &handle);
  if (result == MPI_SUCCESS) *made = PMPI_Comm_c2f(handle);
  return result;
}

// Compilers disagree on .TRUE., and the host gives back what it was given.
int cart_create(MPI_Comm comm, int count, const int* lengths, const int* wraps, int reorders,
                MPI_Comm* made) {
  std::vector<int> periods;
  try {
    periods.resize(std::max(count, 0));
  } catch (const std::bad_alloc&) {
    PMPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
    return MPI_ERR_NO_MEM;
  }
  for (int axis = 0; axis < count; ++axis) periods[axis] = wraps[axis] != 0 ? 1 : 0;
  return MPI_Cart_create(comm, count, lengths, periods.data(), reorders != 0 ? 1 : 0, made);
}

}  // namespace

ICC_FORTRAN(comm_dup, COMM_DUP, construct(MPI_Comm_dup, comm, made), Integer comm, MPI_Fint* made)

ICC_FORTRAN(comm_dup_with_info, COMM_DUP_WITH_INFO,
            construct(MPI_Comm_dup_with_info, comm, made, PMPI_Info_f2c(*info)), Integer comm,
            Integer info, MPI_Fint* made)

ICC_FORTRAN(comm_create, COMM_CREATE,
            construct(MPI_Comm_create, comm, made, PMPI_Group_f2c(*group)), Integer comm,
            Integer group, MPI_Fint* made)

ICC_FORTRAN(comm_split, COMM_SPLIT, construct(MPI_Comm_split, comm, made, *color, *key),
            Integer comm, Integer color, Integer key, MPI_Fint* made)

ICC_FORTRAN(comm_split_type, COMM_SPLIT_TYPE,
            construct(MPI_Comm_split_type, comm, made, *type, *key, PMPI_Info_f2c(*info)),
            Integer comm, Integer type, Integer key, Integer info, MPI_Fint* made)

ICC_FORTRAN(cart_create, CART_CREATE,
            construct(cart_create, comm, made, *count, lengths, wraps, *reorders), Integer comm,
            Integer count, Integer lengths, Integer wraps, Integer reorders, MPI_Fint* made)

ICC_FORTRAN(cart_sub, CART_SUB, construct(MPI_Cart_sub, comm, made, kept), Integer comm,
            Integer kept, MPI_Fint* made)

#endif
