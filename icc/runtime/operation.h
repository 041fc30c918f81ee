// A call that goes on after the function that started it has returned.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <vector>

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

  // Takes copies of the call's lists of blocks, which last only until the next call.
  void keep_blocks() {
    for (const Side side : {Side::input, Side::output}) {
      std::span<const Range>& listed = call.blocks(side);
      if (listed.empty()) continue;
      std::vector<Range>& kept = blocks[static_cast<int>(side)];
      kept.assign(listed.begin(), listed.end());
      listed = kept;
    }
  }

  Role role = Role::call;
  bool is_watched = false;  // So Progress lists it once it has ended.
  Call call;
  std::array<std::vector<Range>, 2> blocks;  // By Side.
  PlanRef plan;
  int number = 0;
  std::shared_ptr<CallSignatures> signatures;  // Of a verification, and of the call that it guards.
  std::uint64_t checksum = 0;                  // Of an epoch check.
  Waiter waiter;                               // Of those who test it.

  // While it is pending, only the holder of the progress lock touches these.
  Operation* next = nullptr;
  Execution* execution = nullptr;
  bool is_claimed = false;  // See Progress::Claim.
  std::exception_ptr failure;
  std::atomic<bool> pending = false;
};

}  // namespace icc::core
