// The drop-in's state: starting it, and finding the Communicator behind one of the program's.
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "icc/backend/call_storage.h"
#include "icc/backend/host_calls.h"
#include "icc/mpi/comm_cache.h"
#include "icc/runtime/communicator.h"

namespace icc::core {

// What hangs on one of the program's communicators.
struct Attachment : std::enable_shared_from_this<Attachment> {
  Communicator* communicator = nullptr;
  Reason reason{};                // Why there is none.
  bool only_copies = false;       // It has one rank, and its calls are not logged.
  MPI_Comm comm = MPI_COMM_NULL;  // Null again once it is freed, which a request may outlast.
  bool errors_ended_job = false;  // When it was freed.
  std::optional<bool> shares_memory;
  std::optional<bool> is_within_world;
  std::uint64_t turns_taken = 0;  // Under ICC_COMPARE.
  std::unique_ptr<Communicator> owned_communicator;
  CallStorage storage;
};

struct Target {
  Attachment* attachment = nullptr;  // If iCC takes its calls.
  Reason reason{};
  std::shared_ptr<void> kept{};  // Another thread may free the communicator meanwhile.
};

bool backend_logs();

// Whether calls are counted, as they are until the settings are known.
extern std::atomic<bool> profiles;
Statistics& backend_statistics();
bool backend_checks_arrival();  // The same on all ranks, in any one call.

Target target_of(MPI_Comm comm);          // Local, unless it starts iCC late.
Target target_of_request(MPI_Comm comm);  // Local.

// Local, once iCC has started. Only then is it sure that all members of `comm` run the drop-in.
bool is_within_world(MPI_Comm comm);

// These stay null under a profile, so that the warm path need not ask about one.
extern std::atomic<Attachment*> world_at_hand;
extern std::atomic<const mpi::CommCache*> cache_at_hand;

// Null unless it is at hand, and no other thread can free it. Its communicator may be null.
inline Attachment* attachment_at_hand(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return world_at_hand.load(std::memory_order_acquire);
  const mpi::CommCache* const cache = cache_at_hand.load(std::memory_order_acquire);
  return cache != nullptr ? static_cast<Attachment*>(cache->recent(comm)) : nullptr;
}

// Collective, before the first call. If it returns false, the host keeps all calls on `comm`.
bool connect_communicator(Attachment& attachment, MPI_Comm comm);

}  // namespace icc::core
