// What the library keeps between AMPI_Init and the end of MPI.
#pragma once

#include <mpi.h>
#include <sys/types.h>

#include <cstdint>

#include "icc/adjoint/send_queue.h"

namespace icc::ampi {

struct Session {
  pid_t process = 0;
  MPI_Comm channel = MPI_COMM_NULL;  // A duplicate of the world, for the messages of sweeps.
  int highest_tag = 0;
  bool verifies = false;
  std::uint64_t recorded_sends = 0;
  SendQueue sweep_sends;
  SendQueue buffered_sends;
  bool finalize_is_due = false;
};

inline constinit Session* running = nullptr;

Session& session();  // Throws unless the library is running.

inline bool is_verifying() { return running != nullptr && running->verifies; }

// Finishes what only a sweep could still need.
void on_last_action_freed();

}  // namespace icc::ampi
