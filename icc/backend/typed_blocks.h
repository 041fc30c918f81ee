// The kind of buffer that only MPI has, beside those of runtime/buffers.h.
#pragma once

#include <mpi.h>

namespace icc::core {

// One side of an alltoallw.
template <typename Count, typename Displacement>
struct TypedBlocks {
  const void* address;
  const Count* counts;
  const Displacement* displacements;
  const MPI_Datatype* types;
};

template <typename Count, typename Displacement>
TypedBlocks<Count, Displacement> typed_blocks(const void* address, const Count* counts,
                                              const Displacement* displacements,
                                              const MPI_Datatype* types) {
  return {address, counts, displacements, types};
}

}  // namespace icc::core
