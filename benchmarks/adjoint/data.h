// The data and the ring of ranks that the measurements of Adjoinable MPI share.
#pragma once

#include <ampi/tape.h>

#include <array>

#include "tools/harness/mpi_job.h"
#include "tools/harness/options.h"

namespace icc::bench {

inline constexpr double kUntouched = -1;

inline int doubles_in(std::int64_t bytes) { return static_cast<int>(bytes / kElementBytes); }
inline int next_rank(const MpiJob& job) { return (job.rank() + 1) % job.ranks(); }
inline int previous_rank(const MpiJob& job) { return (job.rank() + job.ranks() - 1) % job.ranks(); }

// Whole numbers, so that sums are exact. The ranks take turns to hold the largest.
inline double datum(const MpiJob& job, int rank, int i) { return i + (rank + i) % job.ranks(); }
inline ByIndex data_of(const MpiJob& job, int rank) {
  return [&job, rank](int i) { return datum(job, rank, i); };
}
inline ByIndex sum_of_data(const MpiJob& job) {
  return [ranks = job.ranks()](int i) { return ranks * (i + (ranks - 1) / 2.0); };
}

// Sends to the next rank, and receives from the previous one.
inline void shift(int previous, int next, void* out, void* in, int count, MPI_Datatype type) {
  std::array<AMPI_Request, 2> requests;
  AMPI_Irecv(in, count, type, previous, 0, AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD,
             requests.data());
  AMPI_Isend(out, count, type, next, 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, &requests[1]);
  AMPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace icc::bench
