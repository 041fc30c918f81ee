#include "icc/adjoint/collective_arguments.h"

namespace icc::ampi {

using enum Collective;

Sides sides_of(const CommState& state, Movement movement, const Buffers& buffers, bool are_plain) {
  const Collective kind = movement.kind;
  const int rank = state.comm().rank();
  const int ranks = state.comm().size();
  const bool is_root = rank == movement.root;
  state.check_root(movement.root);
  const auto meant = [&](Typed data) {
    return Typed{data.buffer, data.count, are_plain ? plain_numbers_type(data.type) : data.type};
  };
  if (kind == bcast) return is_root ? Sides{meant(buffers.own), {}} : Sides{{}, meant(buffers.own)};
  TypedBlocks all;
  if (is_root || kind == allgather || kind == allgatherv) {
    const Typed each = meant(buffers.all);
    const bool is_uneven = kind == gatherv || kind == scatterv || kind == allgatherv;
    all = is_uneven
              ? TypedBlocks(each.buffer, buffers.counts, buffers.displacements, each.type, ranks)
              : TypedBlocks(each, ranks);
  }
  const bool in_place = buffers.own.buffer == MPI_IN_PLACE && all.size > 0;
  const bool scatters = kind == scatter || kind == scatterv;
  TypedBlocks own = in_place ? all[rank] : meant(buffers.own);
  if (in_place) (scatters ? own : all).untouched = scatters ? 0 : rank;
  return scatters ? Sides{all, own} : Sides{own, all};
}

int move_on_host(MPI_Comm comm, Movement movement, const Buffers& buffers) {
  const auto [own, count, type] = buffers.own;
  const auto [all, block, all_type] = buffers.all;
  const int* const counts = buffers.counts;
  const int* const places = buffers.displacements;
  const int root = movement.root;
  switch (movement.kind) {
    case gather:
      return MPI_Gather(own, count, type, all, block, all_type, root, comm);
    case gatherv:
      return MPI_Gatherv(own, count, type, all, counts, places, all_type, root, comm);
    case scatter:
      return MPI_Scatter(all, block, all_type, own, count, type, root, comm);
    case scatterv:
      return MPI_Scatterv(all, counts, places, all_type, own, count, type, root, comm);
    case allgather:
      return MPI_Allgather(own, count, type, all, block, all_type, comm);
    case allgatherv:
      return MPI_Allgatherv(own, count, type, all, counts, places, all_type, comm);
    default:
      return MPI_Bcast(own, count, type, root, comm);
  }
}

}  // namespace icc::ampi
