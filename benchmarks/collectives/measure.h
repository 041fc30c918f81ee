// Times one cell, with iCC and the baseline taking turns.
#pragma once

#include <cstdint>

#include "benchmarks/collectives/cases.h"
#include "tools/harness/mpi_job.h"
#include "tools/harness/report/results.h"

namespace icc::bench {

// Checks the results too. Every rank calls it.
Result measure(const MpiJob& job, const Case& measured, std::int64_t bytes, Buffers& buffers);

}  // namespace icc::bench
