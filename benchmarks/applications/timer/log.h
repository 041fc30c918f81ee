// One rank's log of its collectives. At exit it goes to the file $ICC_BENCH_TIMER_DIRECTORY/RANK,
// which collective_times.py reads.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace icc::bench {

// Nanoseconds on a clock that all processes of a node share.
std::int64_t now();

// `name` must outlive the process's last call. `request` is that of a non-blocking call.
void log_call(const char* name, MPI_Comm comm, std::int64_t entered, std::int64_t left,
              MPI_Request request = MPI_REQUEST_NULL);

// Does nothing unless the request is a logged call's.
void log_wait(MPI_Request request, std::int64_t entered, std::int64_t left);

}  // namespace icc::bench
