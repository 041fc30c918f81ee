// The drop-in's state: starting it, and finding the Communicator behind one of the program's.
#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>

#include "icc/backend/call_storage.h"
#include "icc/backend/host_calls.h"
#include "icc/mpi/comm_cache.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

// What hangs on one of the program's communicators.
struct Attachment {
  Communicator* communicator = nullptr;
  Reason reason{};           // Why there is none.
  bool only_copies = false;  // It has one rank, and nothing watches its calls.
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
extern std::atomic<mpi::CommCache*> attachments;
Target target_of(MPI_Comm comm);  // Local, unless it starts iCC late.

// Null unless it is at hand, and no other thread can free it. Its communicator may be null.
inline Attachment* attachment_at_hand(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return world_attachment.load(std::memory_order_acquire);
  const mpi::CommCache* const cache = attachments.load(std::memory_order_acquire);
  return cache != nullptr ? static_cast<Attachment*>(cache->recent(comm)) : nullptr;
}

// Collective, before the first call. If it returns false, the host keeps all calls on `comm`.
bool connect_communicator(Attachment& attachment, MPI_Comm comm);

}  // namespace icc::core
