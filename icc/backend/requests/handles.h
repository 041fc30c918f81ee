// The request that the program holds for a pending call. It is a real one of the host's, so it can
// stand in any array beside the program's own.
#pragma once

#include "icc/backend/errors.h"
#include "icc/backend/requests/pending_call.h"

namespace icc::core {

// These two set the call's handle and list it in the table, where the program then owns it.
void make_generalised_request(PendingCall& call);
void make_persistent_receive(PendingCall& call);  // From this rank itself.

int free_persistent_receive(PendingCall& call, MPI_Request* request) noexcept;
void free_unused_request(PendingCall& call) noexcept;  // A generalised one.

// For a function that will wait until the call has ended. If this makes the handle a spare one,
// that function nulls the program's copy itself, and the host need not make and free a request.
void take_back_handle(PendingCall& call) noexcept;

// Completes the requests of the calls that have ended. It does nothing while the progress lock is
// taken.
void signal_ended_calls() noexcept;

// Until the host has been told that the call has ended, in success or failure.
void wait_for(PendingCall& call) noexcept;

// What the program is to be told of a call that has failed.
Diagnosis diagnose(const PendingCall& call, const std::exception_ptr& failure) noexcept;

}  // namespace icc::core
