// From a chosen algorithm to one rank's plan.
#pragma once

#include <cstdint>

#include "icc/collectives/selection/choice.h"
#include "icc/groups/grid.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

CallPlan make_plan(const Candidate& chosen, const Shape& shape, const Grid& grid, int rank,
                   std::int64_t chunk_bytes);

}  // namespace icc::core
