// Times Adjoinable MPI on passive data, beside the host's calls.
#pragma once

#include <cstdint>

#include "tools/harness/mpi_job.h"

namespace icc::bench {

inline constexpr double kPassiveTarget = 1.05;

// Prints a row for each call.
void time_passive_calls(const MpiJob& job, std::int64_t bytes);

}  // namespace icc::bench
