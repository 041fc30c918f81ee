// Sends a call to the engine or to the host.
#pragma once

#include <mpi.h>

#include <optional>

#include "icc/backend/arguments.h"
#include "icc/backend/errors.h"
#include "icc/backend/state.h"

#define ICC_ENTRY_POINT extern "C" __attribute__((visibility("default"))) int

namespace icc::core {

// run(engine) returns the reason, if there is one, to leave the call to host() after all.
template <typename Run, typename Host>
int route(Collective collective, MPI_Comm comm, Run run, Host host) {
  try {
    const Target target = target_of(comm);
    const std::optional<Reason> reason =
        target.engine != nullptr ? run(*target.engine) : target.reason;
    if (!reason) return MPI_SUCCESS;
    note_host_call(collective, *reason, comm, backend_logs());
  } catch (...) {
    return raise_on(comm, name_of(collective));
  }
  return host();
}

// describe(Arguments) is for the engine, and host() makes the same call through PMPI.
template <typename Describe, typename Host>
int dispatch(Collective collective, MPI_Comm comm, Describe describe, Host host) {
  const auto run = [&](Communicator& engine) -> std::optional<Reason> {
    engine.run(collective, [&](Call& call) { describe(Arguments(engine, call)); });
    return {};
  };
  return route(collective, comm, run, host);
}

// The same for a reduction, with describe(Arguments, HostOperator).
template <typename Describe, typename Host>
int dispatch(Collective collective, MPI_Comm comm, MPI_Op op, MPI_Datatype type, Describe describe,
             Host host) {
  const auto run = [&](Communicator& engine) -> std::optional<Reason> {
    const HostOperator host_operator(op, type);
    const auto fill_in = [&](Call& call) { describe(Arguments(engine, call), host_operator); };
    if (!host_operator.is_taken()) {
      engine.verify(collective, fill_in);  // The other ranks' calls may be taken.
      return Reason::operator_and_type;
    }
    engine.run(collective, fill_in);
    return {};
  };
  return route(collective, comm, run, host);
}

}  // namespace icc::core
