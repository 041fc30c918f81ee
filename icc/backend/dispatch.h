// Sends a call to the engine or to the host.
#pragma once

#include <mpi.h>

#include <exception>
#include <optional>

#include "icc/backend/arguments.h"
#include "icc/backend/errors.h"
#include "icc/backend/state.h"

#define ICC_ENTRY_POINT extern "C" __attribute__((visibility("default"))) int

namespace icc::core {

// run(attachment) returns the reason, if there is one, to leave the call to the host after all.
template <typename Run>
bool is_run_by_engine(Collective collective, MPI_Comm comm, Run run) {
  const Target target = target_of(comm);
  std::optional<Reason> reason = target.reason;
  if (target.attachment != nullptr) {
    struct Ending {
      ~Ending() { storage.end_call(); }
      CallStorage& storage;
    };
    const Ending ending{target.attachment->storage};
    reason = run(*target.attachment);
  }
  if (reason) note_host_call(collective, *reason, comm, backend_logs());
  return !reason;
}

template <typename Run, typename Host>
int route(Collective collective, MPI_Comm comm, Run run, Host host) {
  Diagnosis diagnosis;
  try {
    if (is_run_by_engine(collective, comm, run)) return MPI_SUCCESS;
  } catch (...) {
    diagnosis = diagnose(comm, name_of(collective), std::current_exception());
  }
  return diagnosis.error_class == MPI_SUCCESS ? host() : raise_on(comm, diagnosis);
}

// Connecting is collective, which a refused call must not be. Returns whether there is an engine.
template <typename FillIn>
[[gnu::noinline]] bool check_and_connect(Attachment& attachment, MPI_Comm comm,
                                         Collective collective, FillIn fill_in) {
  attachment.communicator->check_arguments(collective, fill_in);
  return connect_communicator(attachment, comm);
}

// describe(Arguments) is for the engine, and host() makes the same call through PMPI.
template <typename Describe, typename Host>
int dispatch(Collective collective, MPI_Comm comm, Describe describe, Host host) {
  const auto run = [&](Attachment& attachment) -> std::optional<Reason> {
    Communicator& communicator = *attachment.communicator;
    const auto fill_in = [&](Call& call) {
      describe(Arguments(communicator, attachment.storage, call));
    };
    if (!communicator.is_connected() && !check_and_connect(attachment, comm, collective, fill_in))
      return attachment.reason;
    communicator.run_unless_refused(collective, fill_in);
    check_own_block(attachment.storage.own_bytes_sent, attachment.storage.own_bytes_received);
    return {};
  };
  return route(collective, comm, run, host);
}

// The same for a reduction, with describe(Arguments, HostOperator).
template <typename Describe, typename Host>
int dispatch(Collective collective, MPI_Comm comm, MPI_Op op, MPI_Datatype type, Describe describe,
             Host host) {
  const auto run = [&](Attachment& attachment) -> std::optional<Reason> {
    Communicator& communicator = *attachment.communicator;
    const HostOperator host_operator(op, type, communicator.engine().is_threaded());
    const auto fill_in = [&](Call& call) {
      describe(Arguments(communicator, attachment.storage, call), host_operator);
    };
    if (!host_operator.is_taken() && !communicator.verifies()) return Reason::operator_and_type;
    if (!communicator.is_connected() && !check_and_connect(attachment, comm, collective, fill_in))
      return attachment.reason;
    if (!host_operator.is_taken()) {
      communicator.verify(collective, fill_in);  // The other ranks' calls may be taken.
      return Reason::operator_and_type;
    }
    communicator.run_unless_refused(collective, fill_in);
    return {};
  };
  return route(collective, comm, run, host);
}

}  // namespace icc::core
