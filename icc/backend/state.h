// The drop-in's state: starting it, and finding the Communicator behind one of the program's.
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
  Attachment* attachment = nullptr;  // If iCC takes its calls.
  Reason reason{};
  std::shared_ptr<void> kept{};  // Another thread may free the communicator meanwhile.
};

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

// Collective, before the first call. If it returns false, the host keeps all calls on `comm`.
bool connect_communicator(Attachment& attachment, MPI_Comm comm);

}  // namespace icc::core
