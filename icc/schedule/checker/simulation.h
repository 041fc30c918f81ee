// Runs all ranks' plans on symbols, with sends that wait for their receives.
#pragma once

#include <cstdint>
#include <span>

#include "icc/schedule/checker/symbols.h"
#include "icc/schedule/schedule.h"

namespace icc::core {

// Throws a Flaw on a deadlock, or on any step that cannot be right.
void simulate(std::span<const CallPlan> plans, std::int64_t element_size,
              std::span<SymbolBuffers> buffers, Terms& terms);

}  // namespace icc::core
