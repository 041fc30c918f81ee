// The report at a job's end. A process has one, for both interfaces.
//
// The ranks' statistics meet inside MPI_Finalize, which waits for every rank anyway, on a
// communicator of their own. Nothing else is sure to be reached by all, and in one order.
#pragma once

#include <mpi.h>

#include <memory>
#include <string>

#include "icc/runtime/profile/statistics.h"

namespace icc::core {

void add_to_job_report(std::shared_ptr<Statistics> statistics, const std::string& json_path);

// Collective over one of the library's own communicators of the world. Returns whether this was
// the first time, in which case the caller must see that MPI_Finalize calls finish_job_report.
bool extend_job_report_to(MPI_Comm everyone);

// Only the first call does anything. Unless the report was extended, it has this rank alone.
void finish_job_report(bool is_first_rank) noexcept;

}  // namespace icc::core
