// Send and receive buffers that overlap, which MPI forbids.
//
// Where the host refuses such a call, so does iCC, and it refuses every all-to-all whose two sides
// are the same. The hosts let the others pass, so programs make them, and they get the result that
// separate buffers would give.
#pragma once

#include <cstdint>

#include "icc/backend/call_storage.h"
#include "icc/mpi/types/datatype.h"
#include "icc/runtime/buffers.h"
#include "icc/runtime/call.h"

namespace icc::core {

using HostBuffer = BufferView<HostType>;

// Throws Code::null, or makes the call one in place, or gives it a copy of its input, or finds that
// the buffers are apart after all.
void resolve_aliasing(Call& call, const HostBuffer& send, const HostBuffer& receive,
                      CallStorage& storage);

inline bool may_alias(const Call& call, const HostBuffer& send, const HostBuffer& receive) {
  return !call.is_packed() ||
         overlap(addresses_of(call.input, send.hull), addresses_of(call.output, receive.hull));
}

}  // namespace icc::core
