// Runs all ranks' plans on symbols, with sends that wait for their receives.
#pragma once

#include <span>

#include "icc/schedule/checker/symbols.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

// Throws a Flaw on a deadlock, on any step that cannot be right, and if a rank can leave a barrier
// before all have entered it.
void simulate(std::span<const CallPlan> plans, const Shape& shape, std::span<SymbolBuffers> buffers,
              Terms& terms);

}  // namespace icc::core
