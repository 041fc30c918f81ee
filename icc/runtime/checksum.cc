#include "icc/runtime/checksum.h"

namespace icc::core {
namespace {

std::uint64_t hash_of_block(std::uint64_t sender, std::uint64_t receiver, std::int64_t bytes) {
  constexpr std::uint64_t kOdd = 0xbf58476d1ce4e5b9;
  return scramble((sender << 32 | receiver) * kOdd, bytes);
}

}  // namespace

void Checksum::add_uneven(const CachedPlan& plan, const Shape& shape) {
  const Traits& traits = traits_of(shape.collective);
  const bool swaps = shape.in_place && traits.blocks_in == BlocksIn::both;
  const std::span<const Range> sent = swaps ? shape.output_blocks : shape.input_blocks;
  const std::span<const Range> received = shape.output_blocks;
  std::uint64_t sum = 0;

  if (traits.shares_sizes) {
    const std::span<const Range> blocks = sent.empty() ? received : sent;
    for (int rank = 0; rank < plan.ranks; ++rank)
      sum += hash_of_block(rank, 0, blocks[rank].length);
    history_ = scramble(history_, plan.fingerprint + sum);
    return;
  }

  const int rank = plan.rank;
  if (has_root(shape.collective) && rank != shape.root) {
    sum = traits.flow == Flow::to_root ? hash_of_block(rank, shape.root, shape.bytes)
                                       : -hash_of_block(shape.root, rank, shape.bytes);
  } else {
    for (int peer = 0; peer < plan.ranks; ++peer) {
      if (peer == rank) continue;
      if (!sent.empty()) sum += hash_of_block(rank, peer, sent[peer].length);
      if (!received.empty()) sum -= hash_of_block(peer, rank, received[peer].length);
    }
  }
  history_ = scramble(history_, plan.fingerprint);
  balance_ += sum * (history_ | 1);
}

}  // namespace icc::core
