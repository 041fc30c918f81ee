// Fortran's blocking collectives: each converts its arguments and calls MPI_X.
#include <algorithm>
#include <new>
#include <type_traits>
#include <vector>

#include "icc/backend/fortran/entry_point.h"

#if defined(ICC_FORTRAN_FOR_OPEN_MPI) || defined(ICC_FORTRAN_FOR_MPICH)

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

namespace {

// Fortran passes everything by reference.
using Integer = const MPI_Fint*;
using Integers = const MPI_Fint*;

void* c_buffer(void* address) {
  if (is_in_place(address)) return MPI_IN_PLACE;
  return is_bottom(address) ? MPI_BOTTOM : address;
}

MPI_Comm c_comm(Integer handle) { return PMPI_Comm_f2c(*handle); }
MPI_Op c_op(Integer handle) { return PMPI_Op_f2c(*handle); }
MPI_Datatype c_type(Integer handle) { return PMPI_Type_f2c(*handle); }

int count_peers(MPI_Comm comm) {
  if (comm == nullptr || comm == MPI_COMM_NULL) return 0;  // MPI_Alltoallw reports it.
  int is_inter = 0;
  int peers = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &peers);
  return peers;
}

std::vector<MPI_Datatype> c_types(Integers handles, int count) {
  std::vector<MPI_Datatype> types(count);
  std::transform(handles, handles + count, types.begin(), PMPI_Type_f2c);
  return types;
}

int alltoallw(void* send, Integers send_counts, Integers send_offsets, Integers send_types,
              void* receive, Integers counts, Integers offsets, Integers types, MPI_Comm comm) {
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

// The three signatures that several collectives share.
#define ICC_FORTRAN_ROOTED(name, NAME, function)                                                  \
  ICC_FORTRAN(name, NAME,                                                                         \
              function(c_buffer(send), *send_count, c_type(send_type), c_buffer(receive), *count, \
                       c_type(type), *root, c_comm(comm)),                                        \
              void* send, Integer send_count, Integer send_type, void* receive, Integer count,    \
              Integer type, Integer root, Integer comm)
#define ICC_FORTRAN_UNROOTED(name, NAME, function)                                                \
  ICC_FORTRAN(name, NAME,                                                                         \
              function(c_buffer(send), *send_count, c_type(send_type), c_buffer(receive), *count, \
                       c_type(type), c_comm(comm)),                                               \
              void* send, Integer send_count, Integer send_type, void* receive, Integer count,    \
              Integer type, Integer comm)
#define ICC_FORTRAN_REDUCTION(name, NAME, function)                                              \
  ICC_FORTRAN(                                                                                   \
      name, NAME,                                                                                \
      function(c_buffer(send), c_buffer(receive), *count, c_type(type), c_op(op), c_comm(comm)), \
      void* send, void* receive, Integer count, Integer type, Integer op, Integer comm)

ICC_FORTRAN_ROOTED(gather, GATHER, MPI_Gather)
ICC_FORTRAN_ROOTED(scatter, SCATTER, MPI_Scatter)
ICC_FORTRAN_UNROOTED(allgather, ALLGATHER, MPI_Allgather)
ICC_FORTRAN_UNROOTED(alltoall, ALLTOALL, MPI_Alltoall)
ICC_FORTRAN_REDUCTION(allreduce, ALLREDUCE, MPI_Allreduce)
ICC_FORTRAN_REDUCTION(reduce_scatter_block, REDUCE_SCATTER_BLOCK, MPI_Reduce_scatter_block)
ICC_FORTRAN_REDUCTION(scan, SCAN, MPI_Scan)
ICC_FORTRAN_REDUCTION(exscan, EXSCAN, MPI_Exscan)

ICC_FORTRAN(bcast, BCAST, MPI_Bcast(c_buffer(buffer), *count, c_type(type), *root, c_comm(comm)),
            void* buffer, Integer count, Integer type, Integer root, Integer comm)

ICC_FORTRAN(reduce, REDUCE,
            MPI_Reduce(c_buffer(send), c_buffer(receive), *count, c_type(type), c_op(op), *root,
                       c_comm(comm)),
            void* send, void* receive, Integer count, Integer type, Integer op, Integer root,
            Integer comm)

ICC_FORTRAN(reduce_scatter, REDUCE_SCATTER,
            MPI_Reduce_scatter(c_buffer(send), c_buffer(receive), counts, c_type(type), c_op(op),
                               c_comm(comm)),
            void* send, void* receive, Integers counts, Integer type, Integer op, Integer comm)

ICC_FORTRAN(gatherv, GATHERV,
            MPI_Gatherv(c_buffer(send), *send_count, c_type(send_type), c_buffer(receive), counts,
                        offsets, c_type(type), *root, c_comm(comm)),
            void* send, Integer send_count, Integer send_type, void* receive, Integers counts,
            Integers offsets, Integer type, Integer root, Integer comm)

ICC_FORTRAN(scatterv, SCATTERV,
            MPI_Scatterv(c_buffer(send), send_counts, send_offsets, c_type(send_type),
                         c_buffer(receive), *count, c_type(type), *root, c_comm(comm)),
            void* send, Integers send_counts, Integers send_offsets, Integer send_type,
            void* receive, Integer count, Integer type, Integer root, Integer comm)

ICC_FORTRAN(allgatherv, ALLGATHERV,
            MPI_Allgatherv(c_buffer(send), *send_count, c_type(send_type), c_buffer(receive),
                           counts, offsets, c_type(type), c_comm(comm)),
            void* send, Integer send_count, Integer send_type, void* receive, Integers counts,
            Integers offsets, Integer type, Integer comm)

ICC_FORTRAN(alltoallv, ALLTOALLV,
            MPI_Alltoallv(c_buffer(send), send_counts, send_offsets, c_type(send_type),
                          c_buffer(receive), counts, offsets, c_type(type), c_comm(comm)),
            void* send, Integers send_counts, Integers send_offsets, Integer send_type,
            void* receive, Integers counts, Integers offsets, Integer type, Integer comm)

ICC_FORTRAN(alltoallw, ALLTOALLW,
            alltoallw(c_buffer(send), send_counts, send_offsets, send_types, c_buffer(receive),
                      counts, offsets, types, c_comm(comm)),
            void* send, Integers send_counts, Integers send_offsets, Integers send_types,
            void* receive, Integers counts, Integers offsets, Integers types, Integer comm)

#endif
