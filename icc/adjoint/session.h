// What the library keeps between its first call and the end of MPI.
//
// A program that has started MPI itself need not call AMPI_Init. So starting has a local part,
// which any call does, and a collective one, which waits for a call that all ranks make.
#pragma once

#include <mpi.h>
#include <sys/types.h>

#include <cstdint>

#include "icc/adjoint/send_queue.h"

namespace icc::ampi {

struct Session {
  pid_t process = 0;
  MPI_Comm channel = MPI_COMM_NULL;  // For the messages of sweeps. The collective part makes it.
  int highest_tag = 0;
  bool verifies = false;
  std::uint64_t recorded_sends = 0;
  SendQueue sweep_sends;
  SendQueue buffered_sends;
  bool finalize_is_due = false;
};

inline constinit Session* running = nullptr;

bool is_startable();
Session& session();  // Starts it if need be. Throws unless MPI is running.

// Collective. Does the collective part of starting, if that is due and `comm` has all ranks.
void start_if_all_are_in(MPI_Comm comm);

// Whether a collective must go to the host, since iCC cannot start without the other ranks. It then
// has no derivatives.
bool is_left_to_host(MPI_Comm comm);

inline bool is_verifying() { return running != nullptr && running->verifies; }

// Finishes what only a sweep could still need.
void on_last_action_freed();

}  // namespace icc::ampi
