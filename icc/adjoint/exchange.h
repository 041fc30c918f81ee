// A collective that only moves data, as a linear map on packed blocks. Its adjoint is its dual.
#pragma once

#include <vector>

#include "icc/icc.h"

namespace icc::ampi {

using detail::Collective;

// No block, one, or one for each rank. Without displacements they are packed.
struct Side {
  void* data = nullptr;
  std::vector<long> counts{};
  std::vector<long> displacements{};
};

struct Exchange {
  void forward(const Communicator& comm, iCC_g_Datatype type, Side& in, Side& out) const;

  // Of doubles. `in` gets the sum of all that its blocks were copied to, or gains it if this adds.
  void backward(const Communicator& comm, Side& out, Side& in) const;
  bool adds() const { return collective == Collective::bcast; }

  Collective collective;  // A bcast's input is the root's buffer, and its outputs are the others'.
  int root = 0;
};

}  // namespace icc::ampi
