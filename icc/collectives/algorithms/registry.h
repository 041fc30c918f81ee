// The one list of building blocks. The choice, the hybrids, the settings and the tests all ask it.
#pragma once

#include <span>

#include "icc/collectives/algorithms/building_block.h"

namespace icc::core {

// Ties go to the earlier one.
std::span<const BuildingBlock* const> registry();

}  // namespace icc::core
