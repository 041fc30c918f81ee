// A call that goes on after the function that started it has returned.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include "icc/runtime/call.h"
#include "icc/runtime/plan_cache.h"
#include "icc/transport/execution.h"
#include "icc/transport/waiter.h"

namespace icc::core {

class CallSignatures;

struct Operation {
  // No later call on the communicator begins until a verification or an epoch check is over.
  enum class Role : std::uint8_t {
    call,
    verification,  // Gathers what ICC_VERIFY compares.
    epoch_check,   // Ends an epoch, and so begins only when all earlier calls are over.
  };

  bool is_pending() const { return pending.load(std::memory_order_acquire); }

  // Null unless the plan has a fast path that never blocks.
  const FastPath* fast_path() const {
    const FastPath* const path = plan->fast_path_for(call);
    return path != nullptr && !path->needs_host() ? path : nullptr;
  }

  Role role = Role::call;
  Call call;
  std::shared_ptr<const CachedPlan> plan;
  int number = 0;
  std::shared_ptr<CallSignatures> signatures;  // Of a verification, and of the call that it guards.
  std::uint64_t checksum = 0;                  // Of an epoch check.
  Waiter waiter;                               // Of those who test it.

  // While it is pending, only the holder of the progress lock touches these.
  Operation* next = nullptr;
  Execution* execution = nullptr;
  FastPath::Position position;  // If it takes the fast path.
  bool is_claimed = false;      // See Progress::Claim.
  std::exception_ptr failure;
  std::atomic<bool> pending = false;
};

}  // namespace icc::core
