// The drop-in's state: starting it, and finding the engine behind a communicator.
#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>

#include "icc/backend/call_storage.h"
#include "icc/backend/host_calls.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

// What hangs on one of the program's communicators.
struct Attachment {
  Communicator* communicator = nullptr;
  Reason reason{};  // Why there is none.
  std::unique_ptr<Communicator> owned_communicator;
  CallStorage storage;
};

struct Target {
  Attachment* attachment = nullptr;  // If there is an engine.
  Reason reason{};
  std::shared_ptr<void> kept{};  // Another thread may free the communicator meanwhile.
};

void start_backend();   // Just after MPI_Init.
void finish_backend();  // Just before MPI ends.
bool backend_logs();

extern std::atomic<Attachment*> world_attachment;
Target look_up_target(MPI_Comm comm);

// Local, unless it starts iCC late.
inline Target target_of(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) {
    if (Attachment* attachment = world_attachment.load(std::memory_order_acquire))
      return {attachment};
  }
  return look_up_target(comm);
}

// Collective, before the engine's first call. If it returns false, there is no engine any more.
bool connect_communicator(Attachment& attachment, MPI_Comm comm);

// Before the program sets an attribute. Returns an error that the host has raised, if any.
int precede_attribute(MPI_Comm comm);

// Calls host_free(comm), and keeps the engine for the delete callbacks that this runs.
int free_communicator(MPI_Comm* comm, int (*host_free)(MPI_Comm*));

}  // namespace icc::core
