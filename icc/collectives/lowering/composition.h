// Writes a recipe out as one rank's scripts, one for each lane.
#pragma once

#include <vector>

#include "icc/collectives/lowering/buffer_map.h"
#include "icc/collectives/selection/recipe.h"
#include "icc/groups/grid.h"
#include "icc/schedule/script.h"
#include "icc/schedule/shape.h"

namespace icc::core {

std::vector<Script> compose(const Recipe& recipe, const Grid& grid, int rank, const Shape& shape,
                            const BufferMap& map);

}  // namespace icc::core
