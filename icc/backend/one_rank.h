// On one rank a collective is at most a copy, which the hosts make in about a hundred instructions.
// This makes the calls that are plainly right. It leaves all others, and all errors, to the engine.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <limits>

#include "icc/backend/state.h"
#include "icc/backend/typed_blocks.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/kernels.h"
#include "icc/mpi/types/reduction_table.h"
#include "icc/ops/copy.h"
#include "icc/runtime/buffers.h"

namespace icc::core {

// In place of a CallBuilder. Each member returns whether it has made the call.
class OneRankCall {
 public:
  static bool build(Collective /*barrier*/) { return true; }

  template <typename Send, typename Receive>
  [[gnu::always_inline]] static bool build(Collective collective, Send send, Receive receive,
                                           int root = 0) {
    if (root != 0 || !is_address(receive.address)) return false;
    const Block to = only_block(receive);
    if (to.count < 0 || to.count > kMostElements) return false;
    const HostType* const type = find_named(to.type);
    const bool in_place =
        send.address == MPI_IN_PLACE && family_of(collective) != Collective::scatter;
    if (collective == Collective::bcast || in_place)
      return type != nullptr || is_committed(to.type);
    if (type == nullptr || !type->is_dense || !is_address(send.address)) return false;

    const Block from = only_block(send);
    if (from.type != to.type || from.count != to.count) return false;
    const Range read{from.displacement * type->size, to.count * type->size};
    const Range written{to.displacement * type->size, read.length};
    const Memory input = send.address;
    const Memory output = receive.address;
    if (overlap(addresses_of(input, read), addresses_of(output, written))) return false;
    if (collective != Collective::exscan) {
      copy_bytes(output.base + written.offset, input.base + read.offset, read.length,
                 is_too_long_for_cache(read.length));
    }
    return true;
  }

 private:
  static constexpr std::int64_t kMostElements = std::numeric_limits<int>::max();

  // A negative count stands for anything unusual.
  struct Block {
    std::int64_t count = -1;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    std::int64_t displacement = 0;
  };

  template <bool kForEachRank>
  static Block only_block(Elements<MPI_Datatype, kForEachRank> buffer) {
    return {buffer.count, buffer.type};
  }
  template <typename Count, typename Displacement>
  static Block only_block(ListedBlocks<MPI_Datatype, Count, Displacement> buffer) {
    if (buffer.counts == nullptr) return {};
    if (!buffer.expects_displacements) return {*buffer.counts, buffer.type};
    if (buffer.displacements == nullptr) return {};
    const std::int64_t displacement = *buffer.displacements;
    if (displacement < 0 || displacement > kMostElements) return {};
    return {*buffer.counts, buffer.type, displacement};
  }
  template <typename Count>
  static Block only_block(OwnBlock<MPI_Datatype, Count> buffer) {
    return buffer.counts != nullptr ? Block{*buffer.counts, buffer.type} : Block{};
  }
  template <typename Count, typename Displacement>
  static Block only_block(TypedBlocks<Count, Displacement> /*buffer*/) {
    return {};
  }

  static bool is_address(const void* address) {
    return address != nullptr && address != MPI_IN_PLACE;
  }
};

// A reduction passes its operator and its type too.
template <typename Build, typename... Operation>
[[gnu::always_inline]] inline bool is_made_on_one_rank(const Attachment& attachment, Build build,
                                                       Operation... operation) {
  if (!attachment.only_copies) return false;
  if constexpr (sizeof...(operation) > 0) {
    const auto is_defined = [](MPI_Op op, MPI_Datatype type) {
      return reduction_table.slot_for(op, type).reduction != nullptr || is_user_operator(op);
    };
    if (!is_defined(operation...)) return false;
  }
  return build(OneRankCall{});
}

}  // namespace icc::core
