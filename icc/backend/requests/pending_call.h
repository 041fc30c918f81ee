// A non-blocking or persistent collective of an MPI program, with all that it must outlive.
#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>
#include <optional>

#include "icc/backend/call_storage.h"
#include "icc/backend/state.h"
#include "icc/mpi/types/operator.h"
#include "icc/runtime/operation.h"
#include "icc/runtime/profile/statistics.h"

namespace icc::core {

struct PendingCall : Operation {
  PendingCall() { is_watched = true; }

  bool is_persistent() const { return own_communicator != nullptr; }
  Backlog& backlog() const { return communicator->backlog(); }

  MPI_Request handle = MPI_REQUEST_NULL;  // The program's.
  std::atomic<bool> is_signalled = true;  // The host has been told of the call's end.
  bool has_spare_handle = false;     // Or it never will be, and a later call gets the same request.
  const char* row = nullptr;         // In the profile.
  std::optional<CallRecord> record;  // Under a profile, until the call has been counted.

  Attachment* attachment = nullptr;
  std::shared_ptr<Attachment> kept_attachment;  // Null for the world's.
  Communicator* communicator = nullptr;
  // With tags of its own, a persistent call may be started in another order on each rank.
  std::unique_ptr<Communicator> own_communicator;
  CallStorage storage;
  std::optional<HostOperator> op;

  // For the RequestTable.
  int owners = 0;
  bool is_active = false;
  PendingCall* next_in_table = nullptr;
  PendingCall* next_unowned = nullptr;  // One with a spare handle is in both lists.

  // While it is among the requests of a function such as MPI_Waitall.
  bool is_awaited = false;
  int index = 0;
  PendingCall* next_awaited = nullptr;
};

}  // namespace icc::core
