// What a CallBuilder needs to know of MPI.
#pragma once

#include <mpi.h>

#include "icc/backend/aliasing.h"
#include "icc/backend/call_storage.h"
#include "icc/backend/typed_blocks.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/operator.h"
#include "icc/mpi/types/signature.h"
#include "icc/runtime/call_builder.h"

namespace icc::core {

struct MpiArguments {
  using Type = HostType;
  static constexpr const char* kInPlace = "MPI_IN_PLACE";
  static constexpr Code kMisplaced = Code::null;  // Which is MPI_ERR_BUFFER.

  static bool is_in_place(const void* address) { return address == MPI_IN_PLACE; }
  static const Signature& signature(MPI_Datatype type) { return signature_of(type); }
  static void check_arrays(const void* counts, bool has_the_others) {
    if (counts != nullptr && has_the_others) return;
    throw Failure(
        Code::argument,
        "an array of counts, displacements or types is null; pass one entry for each rank");
  }

  const HostType& resolve(MPI_Datatype type) const {
    if (const HostType* named = find_named(type)) return *named;
    return storage.resolve(type, outlives_start || comm.engine().is_threaded());
  }

  void set_operator(Call& call, Labels* labels) const {
    call.reduction = op->reduction();
    if (labels == nullptr) [[likely]]
      return;
    labels->operation = op->label();
    labels->left_to_host = !op->is_taken();
  }

  [[gnu::always_inline]] void reconcile(Call& call, const HostBuffer& input,
                                        const HostBuffer& output) const {
    if (input.own.length == output.own.length) [[likely]] {
      if (may_alias(call, input, output)) [[unlikely]]
        resolve_aliasing(call, input, output, storage);
      return;
    }
    if (!has_root(call.shape.collective) || comm.verifies())
      refuse_own_block(input.own.length, output.own.length);
    // Only the root can know, so it still does its part for the others.
    call.shape.in_place = true;
    storage.own_bytes_sent = input.own.length;
    storage.own_bytes_received = output.own.length;
  }

  template <typename Count, typename Displacement>
  HostBuffer lay_out(CallBuilder<MpiArguments>& builder, Call& call, Side side,
                     TypedBlocks<Count, Displacement> typed) const {
    check_arrays(typed.counts, typed.displacements != nullptr && typed.types != nullptr);
    MixedBlocks& mixed = storage.mixed_blocks[static_cast<int>(side)];
    mixed.clear();
    for (int rank = 0; rank < comm.size(); ++rank) {
      // Programs often leave the type of an empty block unset.
      MPI_Datatype type = typed.counts[rank] == 0 ? MPI_BYTE : typed.types[rank];
      mixed.add(typed.counts[rank], typed.displacements[rank], resolve(type));
      builder.label(side, type);
    }
    const auto blocks = call.blocks(side) = mixed.ranges();
    call.buffer(side) = mixed.memory_at(typed.address);
    return {typed.address, nullptr, hull_of(blocks), blocks[comm.rank()]};
  }

  const Communicator& comm;
  CallStorage& storage;
  const HostOperator* op = nullptr;  // Null unless the call reduces.
  bool outlives_start = false;
};

}  // namespace icc::core
