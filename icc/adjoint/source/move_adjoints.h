// The reverse of an exchange, on the buffers of a transformed program.
#pragma once

#include "icc/adjoint/movement.h"
#include "icc/adjoint/source/reals.h"

namespace icc::ampi {

struct RealBlocks {
  RealBlocks() = default;
  explicit RealBlocks(const TypedBlocks& blocks);

  RealArray numbers;
  std::vector<long> counts;
};

// Consumes the adjoints of the outputs, and adds to those of the inputs. A block may be in both.
void move_adjoints(const Communicator& comm, Exchange exchange, const RealBlocks& in,
                   const RealBlocks& out);

}  // namespace icc::ampi
