// Sets a pending call going, for the first time or again.
#pragma once

#include <optional>

#include "icc/backend/requests/host_progress.h"
#include "icc/backend/requests/pending_call.h"
#include "icc/backend/requests/request_table.h"

namespace icc::core {

inline CallRecord record_of(const PendingCall& call, const char* row, const Stopwatch& stopwatch) {
  return {row,
          call.plan->algorithm,
          {},
          known_bytes(call.call.shape, call.communicator->size()),
          stopwatch.seconds()};
}

// join_backlog() does so, or throws.
template <typename JoinBacklog>
void start_pending(PendingCall& call, JoinBacklog join_backlog) {
  std::optional<Stopwatch> stopwatch;
  if (profiles.load(std::memory_order_relaxed)) [[unlikely]]
    stopwatch.emplace();
  call.is_signalled.store(false, std::memory_order_relaxed);
  request_table().activate_and_own(call);
  try {
    join_backlog();
  } catch (...) {
    call.is_signalled = true;
    request_table().deactivate(call);
    request_table().release(call);
    ensure_progress();  // A verification may have joined.
    throw;
  }
  ensure_progress();
  if (stopwatch) call.record = record_of(call, call.row, *stopwatch);
}

}  // namespace icc::core
