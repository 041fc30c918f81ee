// On one rank a collective is at most a copy, which the hosts make in about a hundred instructions.
// This makes the calls that are plainly right. It leaves all others, and all errors, to the engine.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <limits>

#include "icc/backend/state.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/reduction_table.h"
#include "icc/ops/copy.h"
#include "icc/runtime/buffers.h"

namespace icc::core {

// In place of a CallBuilder. Each member returns whether it has made the call.
struct OneRankCall {
  static bool build(Collective /*barrier*/) { return true; }

  template <typename Send, typename Receive>
  static bool build(Collective /*with_lists*/, Send /*send*/, Receive /*receive*/,
                    int /*root*/ = 0) {
    return false;
  }

  template <bool kSendsBlocks, bool kReceivesBlocks>
  [[gnu::always_inline]] static bool build(Collective collective,
                                           Elements<MPI_Datatype, kSendsBlocks> send,
                                           Elements<MPI_Datatype, kReceivesBlocks> receive,
                                           int root = 0) {
    const HostType* const type = find_named(receive.type);
    if (root != 0 || type == nullptr || !type->is_dense || receive.count < 0 ||
        receive.count > std::numeric_limits<int>::max() || !is_address(receive.address)) {
      return false;
    }
    if (collective == Collective::bcast) return true;
    if (send.address == MPI_IN_PLACE) return collective != Collective::scatter;

    const Range all{0, receive.count * type->size};
    const Memory from = send.address;
    const Memory to = receive.address;
    if (send.type != receive.type || send.count != receive.count || send.address == nullptr ||
        overlap(addresses_of(from, all), addresses_of(to, all))) {
      return false;
    }
    if (collective != Collective::exscan)
      copy_bytes(to.base, from.base, all.length, all.length >= kTooLongForCache);
    return true;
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
    if (reduction_table.slot_for(operation...).reduction == nullptr) return false;
  }
  return build(OneRankCall{});
}

}  // namespace icc::core
