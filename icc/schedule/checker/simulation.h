// Runs all ranks' plans on symbols, with sends that wait for their receives.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "icc/schedule/checker/symbols.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

using Chunks = std::vector<Schedule>;  // One rank's, one after another.

// Whether a place of a rank's has the size of what `sender` supplied at `origin`.
using Fits = std::function<bool(int rank, Place place, int sender, int origin)>;

// Throws a Flaw on a deadlock, on any step that cannot be right, and if a rank can leave a barrier
// before all have entered it. `fits` is empty if all elements have one size.
void simulate(std::span<const Chunks> plans, const Shape& shape, std::span<SymbolBuffers> buffers,
              const Fits& fits, Terms& terms);

}  // namespace icc::core
