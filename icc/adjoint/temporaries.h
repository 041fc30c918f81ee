// Room for blocks of a datatype, in which the tool's elements are alive.
#pragma once

#include <cstddef>
#include <vector>

#include "icc/adjoint/data.h"

namespace icc::ampi {

class Temporaries {
 public:
  Temporaries(int count, MPI_Datatype type, int blocks);
  ~Temporaries();
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;

  Typed first;  // The other blocks follow it.

 private:
  std::vector<std::byte> memory_;
  ActiveData actives_;
};

}  // namespace icc::ampi
