// Owns the pending calls, and finds one by its MPI_Request.
//
// A call's owners are the program, the engine while the call runs, and a function that awaits it.
// The last may let go inside one of the host's callbacks, where it is not safe to free types and
// communicators. So that is left to recycle().
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "icc/backend/requests/pending_call.h"
#include "icc/base/immortal.h"
#include "icc/base/optional_mutex.h"
#include "icc/base/pool.h"

namespace icc::core {

class RequestTable {
 public:
  void open(bool is_threaded);  // Before the first call.

  bool has_any() const { return calls_.load(std::memory_order_relaxed) > 0; }
  // Whether any has been started and is not yet recycled or, if persistent, complete.
  bool has_active() const { return active_.load(std::memory_order_relaxed) > 0; }

  PendingCall& create();         // Its caller owns it, for the program.
  void list(PendingCall& call);  // Under its handle.
  void unlist_and_release(PendingCall& call) noexcept;

  PendingCall* find_and_own(MPI_Request handle) noexcept;  // Null if it is not ours.
  void activate_and_own(PendingCall& call) noexcept;
  void deactivate(PendingCall& call) noexcept;  // Counts it in the profile too.
  void release(PendingCall& call) noexcept;

  void recycle() noexcept;

 private:
  PendingCall*& bin_of(MPI_Request handle);
  void grow();
  void release_locked(PendingCall& call) noexcept;

  OptionalMutex mutex_{false};
  std::unique_ptr<Pool<PendingCall>> pool_;
  std::vector<PendingCall*> bins_;
  std::atomic<PendingCall*> first_unowned_ = nullptr;
  std::atomic<int> calls_ = 0;
  std::atomic<int> active_ = 0;
};

extern Immortal<RequestTable> the_request_table;
inline RequestTable& request_table() { return the_request_table.value; }

}  // namespace icc::core
