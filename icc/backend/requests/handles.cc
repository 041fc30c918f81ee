#include "icc/backend/requests/handles.h"

#include <sched.h>

#include <cstdio>
#include <span>
#include <utility>

#include "icc/backend/requests/request_table.h"
#include "icc/base/sizes.h"
#include "icc/mpi/host_failure.h"
#include "icc/runtime/progress.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

PendingCall& call_in(void* state) { return *static_cast<PendingCall*>(state); }

// The host would give an error to the world's handler, so one of our functions reports it if it
// can.
int query(void* state, MPI_Status* status) {
  const PendingCall& call = call_in(state);
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  PMPI_Status_set_elements(status, MPI_BYTE, 0);
  PMPI_Status_set_cancelled(status, 0);
  return call.failure && !call.is_awaited ? diagnose(call, call.failure).error_class : MPI_SUCCESS;
}

int forget(void* state) {
  request_table().unlist_and_release(call_in(state));
  return MPI_SUCCESS;
}

int refuse_cancellation(void* /*state*/, int /*is_complete*/) { return MPI_ERR_REQUEST; }

// If the whole world is one rank, a call ends as it starts, and MPICH 4.0 would not match a
// persistent receive.
int sender_of_signal(const PendingCall& call) {
  const Engine& engine = call.communicator->engine();
  return call.communicator->world().size() > 1 ? engine.rank() : MPI_PROC_NULL;
}

void signal(PendingCall& call) {
  try {
    if (!call.failure)
      check_own_block(call.storage.own_bytes_sent, call.storage.own_bytes_received);
  } catch (...) {
    call.failure = std::current_exception();
  }
  // Once the host knows, another thread may start the call again.
  call.is_signalled.store(true, std::memory_order_release);
  if (call.is_persistent()) {
    const Engine& engine = call.communicator->engine();
    PMPI_Send(nullptr, 0, MPI_BYTE, sender_of_signal(call), call.communicator->self_tag(),
              engine.channel());
  } else if (!call.has_spare_handle) {
    PMPI_Grequest_complete(call.handle);
  }
  request_table().release(call);
}

}  // namespace

void make_generalised_request(PendingCall& call) {
  if (std::exchange(call.has_spare_handle, false)) return;
#if defined(MPICH_VERSION) && !defined(SMPI_H)
  // MPICH calls these while it tests or awaits the request, which may be all the progress there is.
  const auto poll = [](void* state, MPI_Status*) -> int {
    if (PendingCall& polled = call_in(state); polled.is_pending() && !polled.is_awaited)
      polled.backlog().test(polled);
    signal_ended_calls();
    return MPI_SUCCESS;
  };
  const auto wait = [](int count, void** states, double, MPI_Status*) -> int {
    for (void* state : std::span(states, count)) wait_for(call_in(state));
    return MPI_SUCCESS;
  };
  mpi::check(
      PMPIX_Grequest_start(query, forget, refuse_cancellation, poll, wait, &call, &call.handle));
#else
  mpi::check(PMPI_Grequest_start(query, forget, refuse_cancellation, &call, &call.handle));
#endif
  request_table().list(call);
}

void free_unused_request(PendingCall& call) noexcept {
  MPI_Request handle = call.handle;
  PMPI_Grequest_complete(handle);
  PMPI_Request_free(&handle);
}

void take_back_handle(PendingCall& call) noexcept {
  // With threads, another may be signalling it.
  if (call.is_signalled || call.is_persistent() || call.communicator->engine().is_threaded())
    return;
  call.has_spare_handle = true;
  request_table().release(call);
}

void make_persistent_receive(PendingCall& call) {
  if (std::exchange(call.has_spare_handle, false))
    free_unused_request(*request_table().find_and_own(call.handle));
  const Engine& engine = call.communicator->engine();
  check_host(PMPI_Recv_init(nullptr, 0, MPI_BYTE, sender_of_signal(call),
                            call.communicator->self_tag(), engine.channel(), &call.handle));
  request_table().list(call);
}

int free_persistent_receive(PendingCall& call, MPI_Request* request) noexcept {
  const bool has_no_sender = sender_of_signal(call) == MPI_PROC_NULL;
  const MPI_Comm channel = call.communicator->engine().channel();
  request_table().unlist_and_release(call);
  const int result = PMPI_Request_free(request);
  // MPICH 4.0 does not start a persistent collective whose memory last held MPI_PROC_NULL. The next
  // request takes that memory, and overwrites it.
  if (MPI_Request next;
      has_no_sender && PMPI_Recv_init(nullptr, 0, MPI_BYTE, 0, 0, channel, &next) == MPI_SUCCESS)
    PMPI_Request_free(&next);
  return result;
}

void signal_ended_calls() noexcept {
  for (Operation* next = Progress::take_ended(); next != nullptr;) {
    auto& call = static_cast<PendingCall&>(*next);
    next = call.next;
    signal(call);
  }
}

void wait_for(PendingCall& call) noexcept {
  call.backlog().wait(call);
  for (signal_ended_calls(); !call.is_signalled.load(std::memory_order_acquire);
       signal_ended_calls())
    sched_yield();
}

Diagnosis diagnose(const PendingCall& call, const std::exception_ptr& failure) noexcept {
  const Attachment& attachment = *call.attachment;
  if (attachment.comm != MPI_COMM_NULL) return diagnose(attachment.comm, call.row, failure);
  // The communicator has been freed, and its handler with it.
  const mpi::Cause cause = mpi::cause_of(failure);
  if (attachment.errors_ended_job) {
    if (!cause.is_printed) std::fprintf(stderr, "icc: %s: %s\n", call.row, cause.message);
    PMPI_Abort(MPI_COMM_WORLD, cause.error_class);
  }
  return {cause.error_class};
}

}  // namespace icc::core
