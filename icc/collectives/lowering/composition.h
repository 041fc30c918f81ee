// Writes a recipe out as one rank's scripts, one for each lane.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/collectives/selection/recipe.h"
#include "icc/groups/grid.h"
#include "icc/schedule/script.h"
#include "icc/schedule/shape.h"

namespace icc::core {

// The last two are CallPlan's and Task's.
std::vector<Script> compose(const Recipe& recipe, const Grid& grid, int rank, const Shape& shape,
                            int parts, std::int64_t short_leaves);

}  // namespace icc::core
