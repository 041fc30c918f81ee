// Composes an all-to-all: over the whole group, or along the rows and then along the columns.
#pragma once

#include <vector>

#include "icc/collectives/selection/recipe.h"
#include "icc/schedule/script.h"

namespace icc::core {

Script compose_alltoall(const std::vector<Stage>& stages, const Grid& grid, int rank,
                        bool in_place);

}  // namespace icc::core
