// The arguments of a collective that only moves data, and the blocks that they name on this rank.
#pragma once

#include "icc/adjoint/movement.h"

namespace icc::ampi {

// The buffers of a gather or a scatter, of which MPI may ignore any part on this rank.
struct Buffers {
  Typed own;
  Typed all;  // Its count is that of one block.
  const int* counts = nullptr;
  const int* displacements = nullptr;
};

struct Movement {
  AMPI_CallCode code;
  Collective kind;
  int root = 0;
};

struct Sides {
  TypedBlocks in;
  TypedBlocks out;
};

// With `are_plain`, the active types stand for plain numbers.
Sides sides_of(const CommState& state, Movement movement, const Buffers& buffers, bool are_plain);

int move_on_host(MPI_Comm comm, Movement movement, const Buffers& buffers);

}  // namespace icc::ampi
