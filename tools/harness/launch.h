// Takes a benchmark from its command line to running on every rank.
#pragma once

#include "tools/harness/mpi_job.h"
#include "tools/harness/options.h"

namespace icc::bench {

using Body = void (*)(const Options&, const MpiJob&);

// Runs `body` with MPI and iCC started, and returns the exit status. A process that no launcher
// started first replaces itself with mpiexec, running the same command line.
int run_on_ranks(const Program& program, Body body, int argc, char** argv);

}  // namespace icc::bench
