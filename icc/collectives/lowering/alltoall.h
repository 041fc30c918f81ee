// Composes an all-to-all: over the whole group, or along one axis after another.
#pragma once

#include "icc/collectives/selection/recipe.h"
#include "icc/schedule/script.h"

namespace icc::core {

Script compose_alltoall(const Recipe& recipe, int lane, const Grid& grid, int rank, bool in_place);

}  // namespace icc::core
