// Send and receive buffers that overlap, which MPI forbids.
//
// Where the host refuses such a call, so does iCC, and it refuses every all-to-all whose two sides
// are the same. The hosts let the others pass, so programs make them, and they get the result that
// separate buffers would give.
#pragma once

#include <cstdint>

#include "icc/backend/call_storage.h"
#include "icc/mpi/types/datatype.h"
#include "icc/runtime/call.h"

namespace icc::core {

// The send or the receive buffer of a call. The ranges are of packed bytes.
struct BufferView {
  const void* address;   // As the program gave it.
  const HostType* type;  // Null in an alltoallw.
  Range hull;            // From the first byte of any block to the last.
  Range own;             // This rank's block.
};

// Throws Code::null, or makes the call one in place, or gives it a copy of its input, or finds that
// the buffers are apart after all.
void resolve_aliasing(Call& call, const BufferView& send, const BufferView& receive,
                      CallStorage& storage);

inline Range addresses_of(Memory memory, Range range) {
  return {reinterpret_cast<std::int64_t>(displaced(memory.base, range.offset)), range.length};
}

inline bool overlap(Range first, Range second) {
  return first.offset < second.end() && second.offset < first.end();
}

inline bool may_alias(const Call& call, const BufferView& send, const BufferView& receive) {
  return call.input.packer != nullptr || call.output.packer != nullptr ||
         overlap(addresses_of(call.input, send.hull), addresses_of(call.output, receive.hull));
}

}  // namespace icc::core
