#include "icc/backend/call_sizes.h"

#include "icc/mpi/host.h"
#include "icc/mpi/large_counts.h"

namespace icc::core {
namespace {

using Length = std::optional<std::int64_t>;

// Programs often leave the type of an empty block unset.
Length length_of(std::int64_t count, MPI_Datatype type) {
  if (count == 0) return 0;
  MPI_Count size = 0;
  std::int64_t bytes = 0;
  if (count < 0 || type == MPI_DATATYPE_NULL || type == MPI_Datatype{} ||
      ICC_WITH_LARGE_COUNT(PMPI_Type_size)(type, &size) != MPI_SUCCESS || size < 0 ||
      __builtin_mul_overflow(count, size, &bytes)) {
    return {};
  }
  return bytes;
}

Length length_of(const BufferSizes& buffer, int blocks) {
  std::int64_t total = 0;
  if (buffer.int_counts == nullptr && buffer.large_counts == nullptr) {
    if (blocks == 0) return 0;
    const Length each = length_of(buffer.count, buffer.type);
    return each && !__builtin_mul_overflow(*each, blocks, &total) ? total : Length();
  }
  for (int block = 0; block < blocks; ++block) {
    const Length each = length_of(
        buffer.int_counts != nullptr ? buffer.int_counts[block] : buffer.large_counts[block],
        buffer.types != nullptr ? buffer.types[block] : buffer.type);
    if (!each || __builtin_add_overflow(total, *each, &total)) return {};
  }
  return total;
}

int count_sources(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  int count = 0;
  int unused = 0;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) PMPI_Cartdim_get(comm, &count);
  if (topology == MPI_GRAPH) PMPI_Graph_neighbors_count(comm, mpi::rank_in(comm), &count);
  if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(comm, &count, &unused, &unused);
  return topology == MPI_CART ? 2 * count : count;
}

}  // namespace

Length CallSizes::length(Collective collective, MPI_Comm comm) const {
  if (collective == Collective::barrier) return 0;
  const bool is_inter = mpi::is_inter(comm);
  const int ranks = mpi::ranks_in(comm);
  int peers = ranks;
  if (is_inter) PMPI_Comm_remote_size(comm, &peers);
  if (family_of(collective) == Collective::reduce_scatter) return length_of(send, ranks);
  if (!has_root(collective)) return length_of(receive, receive.has_blocks ? peers : 1);

  if (is_inter && root == MPI_PROC_NULL) return 0;
  const bool is_root = root == (is_inter ? MPI_ROOT : mpi::rank_in(comm));
  if (!is_root && (root < 0 || root >= peers)) return {};
  const bool sends = is_root == (traits_of(collective).flow == Flow::from_root);
  const BufferSizes& buffer = sends ? send : receive;
  if (buffer.has_blocks) return length_of(buffer, peers);
  return length_of(buffer, has_equal_blocks(collective) ? ranks : 1);
}

Length CallSizes::length_from_neighbours(MPI_Comm comm) const {
  return length_of(receive, count_sources(comm));
}

}  // namespace icc::core
