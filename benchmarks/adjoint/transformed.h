// What the FW_ and BW_ calls of a transformed program cost.
#pragma once

#include <cstdint>

#include "tools/harness/mpi_job.h"

namespace icc::bench {

inline constexpr double kTransformedTarget = 1.5;

// Prints a row for each call: the time of its two sweeps over that of two plain calls.
void time_transformed_calls(const MpiJob& job, std::int64_t bytes);

}  // namespace icc::bench
