// Sends a call to the engine or to the host. It is all inlined into each entry point, where the
// collective is a constant and most of its tests vanish.
#pragma once

#include <mpi.h>

#include <exception>
#include <functional>
#include <optional>

#include "icc/backend/arguments.h"
#include "icc/backend/body.h"
#include "icc/backend/errors.h"
#include "icc/backend/one_rank.h"
#include "icc/backend/profiled_call.h"
#include "icc/backend/state.h"

namespace icc::core {

// Connecting is collective, which a refused call must not be. Returns whether it was done.
template <typename FillIn>
[[gnu::noinline]] bool check_and_connect(Attachment& attachment, MPI_Comm comm,
                                         Collective collective, FillIn fill_in) {
  attachment.communicator->check_arguments(collective, fill_in);
  return connect_communicator(attachment, comm);
}

// Returns the reason, if there is one, to leave the call to the host after all.
template <typename Build>
[[gnu::always_inline]] inline std::optional<Reason> run_on(Attachment& attachment, MPI_Comm comm,
                                                           Collective collective, Build build,
                                                           const HostOperator* op) {
  Communicator& communicator = *attachment.communicator;
  CallStorage& storage = attachment.storage;
  const auto fill_in =
      [&communicator, &storage, build, op ](Call & call) __attribute__((always_inline)) {
    build(CallBuilder(communicator, call, MpiArguments{communicator, storage, op}));
  };
  const bool is_taken = op == nullptr || op->is_taken();
  if (!is_taken && !communicator.verifies()) return Reason::operator_and_type;
  if (!communicator.is_connected() && !check_and_connect(attachment, comm, collective, fill_in))
    return attachment.reason;
  if (!is_taken) {
    communicator.verify(collective, fill_in);  // The other ranks' calls may be taken.
    return Reason::operator_and_type;
  }
  communicator.run_unless_refused(collective, fill_in);
  check_own_block(storage.own_bytes_sent, storage.own_bytes_received);
  return {};
}

template <typename Build, typename... Operation>
[[gnu::always_inline]] inline std::optional<Reason> run_with(Attachment& attachment, MPI_Comm comm,
                                                             Collective collective, Build build,
                                                             Operation... operation) {
  struct Ending {
    ~Ending() { storage.end_call(); }
    CallStorage& storage;
  };
  const Ending ending{attachment.storage};
  if constexpr (sizeof...(operation) == 0) {
    return run_on(attachment, comm, collective, build, nullptr);
  } else {
    const HostOperator op(operation..., attachment.communicator->engine().is_threaded());
    return run_on(attachment, comm, collective, build, &op);
  }
}

// build(CallBuilder) is for the engine, and host() makes the same call through PMPI. A reduction
// passes its operator and its type too.
template <typename Build, typename Host, typename... Operation>
[[gnu::always_inline]] inline int dispatch(Collective collective, MPI_Comm comm, Build build,
                                           Host host, Operation... operation) {
  Diagnosis diagnosis;
  try {
    Attachment* const at_hand = attachment_at_hand(comm);
    const Target target =
        at_hand != nullptr && at_hand->communicator != nullptr ? Target{at_hand} : target_of(comm);
    const std::optional<Reason> reason =
        target.attachment != nullptr
            ? run_with(*target.attachment, comm, collective, build, operation...)
            : target.reason;
    if (!reason) return MPI_SUCCESS;
    if (backend_logs()) log_host_call(name_of(collective), *reason, comm);
  } catch (...) {
    diagnosis = diagnose(comm, name_of(collective), std::current_exception());
  }
  return diagnosis.error_class == MPI_SUCCESS ? host() : diagnosis.raise();
}

template <typename Build, typename Host, typename... Operation>
[[gnu::always_inline]] inline int dispatch_with_profile(Collective collective, MPI_Comm comm,
                                                        const CallSizes& sizes, Build build,
                                                        Host host, Operation... operation) {
  const auto copy = [=](const Attachment& attachment) {
    return is_made_on_one_rank(attachment, build, operation...);
  };
  ProfiledCall call{collective, comm, sizes, std::ref(build), std::ref(copy), std::ref(host)};
  if constexpr (sizeof...(operation) > 0) call.operation.emplace(operation...);
  return make_and_count(call);
}

}  // namespace icc::core

// Makes a row of the table a member of Collectives. `operation` is `(, op, type)` or `()`.
#define ICC_BUILD(name, ...)                            \
  [=](auto call) __attribute__((always_inline)) {       \
    return call.build(name __VA_OPT__(, ) __VA_ARGS__); \
  }
#define ICC_BODY(host, name, parameters, arguments, operation, ...)                           \
  [] {                                                                                        \
    struct Form {                                                                             \
      static int call parameters {                                                            \
        if (const Attachment* const at_hand = attachment_at_hand(comm)) {                     \
          if (is_made_on_one_rank(*at_hand, ICC_BUILD(name, __VA_ARGS__) ICC_LIST operation)) \
            return MPI_SUCCESS;                                                               \
        } else if (profiles.load(std::memory_order_relaxed)) {                                \
          return call_with_profile arguments;                                                 \
        }                                                                                     \
        return call_in_full arguments;                                                        \
      }                                                                                       \
      [[gnu::noinline]] static int call_in_full parameters {                                  \
        return dispatch(name, comm, ICC_BUILD(name, __VA_ARGS__),                             \
                        [=] { return host arguments; } ICC_LIST operation);                   \
      }                                                                                       \
      [[gnu::noinline]] static int call_with_profile parameters {                             \
        return dispatch_with_profile(name, comm, {__VA_ARGS__}, ICC_BUILD(name, __VA_ARGS__), \
                                     [=] { return host arguments; } ICC_LIST operation);      \
      }                                                                                       \
    };                                                                                        \
    return Form::call;                                                                        \
  }(),
