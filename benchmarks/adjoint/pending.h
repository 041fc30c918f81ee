// Times Adjoinable MPI's bookkeeping as the number of pending requests grows.
#pragma once

#include <vector>

#include "tools/harness/mpi_job.h"

namespace icc::bench {

// Prints the tables, with a column for each count.
void time_pending_requests(const MpiJob& job, const std::vector<int>& counts);

}  // namespace icc::bench
