// From a chosen algorithm to one rank's plan.
#pragma once

#include <cstdint>

#include "icc/collectives/selection/choice.h"
#include "icc/groups/grid.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

std::int64_t leaves_of(const Recipe& recipe, Collective collective, int ranks);  // Of the vector.

// All that a plan knows of the lengths for which its algorithm was chosen: see Task.
std::int64_t short_leaves(const Candidate& chosen, Collective collective, int ranks);

// It looks at none of the shape's sizes, and serves them all.
CallPlan make_plan(const Candidate& chosen, const Shape& shape, const Grid& grid, int rank,
                   std::int64_t chunk_bytes);

}  // namespace icc::core
