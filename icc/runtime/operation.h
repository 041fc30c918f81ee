// A call that goes on after the function that started it has returned.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include "icc/runtime/call.h"
#include "icc/runtime/plan_cache.h"
#include "icc/transport/execution.h"
#include "icc/transport/patience.h"

namespace icc::core {

class Testimonies;

struct Operation {
  // No later call on the communicator begins until a gate or a fence is over.
  enum class Role : std::uint8_t {
    call,
    gate,   // Gathers what ICC_VERIFY compares.
    fence,  // Ends an epoch, and so begins only when all earlier calls are over.
  };

  bool is_pending() const { return pending.load(std::memory_order_acquire); }

  // Null unless the plan has a short cut that never blocks.
  const BriefPlan* brief() const {
    return plan->brief && !plan->brief->needs_host() ? &*plan->brief : nullptr;
  }

  Role role = Role::call;
  Call call;
  OwnBlockMove move_own_block;
  std::shared_ptr<const CachedPlan> plan;
  int number = 0;
  std::shared_ptr<Testimonies> testimonies;  // Of a gate, and of the call that it guards.
  std::uint64_t checksum = 0;                // Of a fence.
  Patience patience;                         // Of those who test it.

  // While it is pending, only the holder of the progress lock touches these.
  Operation* next = nullptr;
  Execution* execution = nullptr;
  BriefPlan::Position position;  // If it takes the short cut.
  bool is_claimed = false;       // See Progress::Claim.
  std::exception_ptr failure;
  std::atomic<bool> pending = false;
};

}  // namespace icc::core
