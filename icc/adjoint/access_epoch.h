// The active gets and puts on a window between two fences. The closing fence carries them all out
// as one all-to-all, whose adjoint adds into the targets of gets and the origins of puts.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ampi/types.h"
#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/data.h"

struct AMPI_Win_stack_S {
  struct Access {
    bool is_put;
    int target;
    void* origin;
    std::vector<icc::ampi::Field> origin_fields;
    std::vector<icc::ampi::Field> target_fields;  // From the start of the target's window.
  };

  // Collective. Gets read before puts write.
  void close(const std::shared_ptr<icc::ampi::CommState>& state, void* base);

  std::vector<Access> accesses;
};

namespace icc::ampi {
using AccessEpoch = AMPI_Win_stack;
}
