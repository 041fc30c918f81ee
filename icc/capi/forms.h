// The three forms of a collective. Each takes build(CallBuilder).
#pragma once

#include <functional>

#include "iCC_group.h"
#include "icc/capi/arguments.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"
#include "icc/capi/operators.h"
#include "icc/capi/request_handle.h"

namespace icc::core {

template <typename Build>
long run_blocking(const char* function, iCC_g_Comm comm, Collective collective,
                  CArguments arguments, Build build) {
  return guarded(function, [&] {
    const Comm& handle = intra_comm_of(comm);
    Communicator& communicator = *handle.communicator;
    // Another thread may free the handles while this one waits.
    const bool is_threaded = communicator.engine().is_threaded();
    const auto kept_communicator = is_threaded ? handle.owned_communicator : nullptr;
    const auto kept_operator = is_threaded ? keep_alive(arguments.op) : nullptr;
    communicator.run(collective,
                     [&](Call& call) { build(CallBuilder(communicator, call, arguments)); });
  });
}

// `make` is start_request or make_persistent_request.
template <typename Build>
long run_with_request(const char* function, decltype(start_request) make, iCC_g_Comm comm,
                      Collective collective, CArguments arguments, Build build,
                      iCC_g_Request* request) {
  const auto describe = [&](Call& call) {
    build(CallBuilder(*comm_of(comm).communicator, call, arguments));
  };
  return guarded(function, [&] {
    make(comm, {collective, arguments.op, std::cref(describe)}, request);
  });
}

}  // namespace icc::core
