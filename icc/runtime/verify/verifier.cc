#include "icc/runtime/verify/verifier.h"

#include <algorithm>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "icc/base/hash.h"
#include "icc/mpi/errors.h"

namespace icc::core {

// Of the block that this rank sends to `peer` (the input side) or expects from it.
std::int64_t Verifier::bytes_with(Side side, int peer) const {
  if (shape_.collective == Collective::reduce_scatter) {
    return shape_.input_blocks[side == Side::input ? peer : comm_.rank()].length;
  }
  const bool swaps = shape_.collective == Collective::alltoallv && shape_.in_place;
  const auto blocks = side == Side::input && !swaps ? shape_.input_blocks : shape_.output_blocks;
  return blocks.empty() ? shape_.bytes : blocks[peer].length;
}

const Signature& Verifier::signature_with(Side side, int peer) const {
  static constexpr Signature kUnlabelled;
  const int index = static_cast<int>(side);
  const auto& types = labels_.types[labels_.types[index].empty() ? 1 - index : index];
  if (types.empty()) return kUnlabelled;
  return *types[types.size() == 1 ? 0 : peer];
}

std::uint64_t Verifier::hash_with(Side side, int peer) const {
  const std::int64_t bytes = bytes_with(side, peer);
  if (bytes == 0) return 0;
  return scramble(scramble(bytes, signature_with(side, peer).hash << 1), shape_.element_size);
}

// The shares of ranks that agree add up to zero: what one adds for a block, another subtracts.
std::uint64_t Verifier::share_of_checksum() const {
  const int rank = comm_.rank();
  std::uint64_t common = std::hash<std::string_view>{}(labels_.operation);
  common =
      scramble(common, static_cast<int>(shape_.collective) * 2 + (labels_.left_to_host ? 1 : 0));
  common = scramble(scramble(common, shape_.root), comm_.world().threshold());
  std::uint64_t share = 0;
  if (has_uneven_blocks(shape_.collective)) {
    const auto term = [&](Side side, int from, int to) -> std::uint64_t {
      if (!flows(from, to)) return 0;
      const std::uint64_t pair = static_cast<std::uint64_t>(from) * comm_.size() + to;
      return scramble(hash_with(side, side == Side::input ? to : from), pair);
    };
    for (int peer = 0; peer < comm_.size(); ++peer) {
      share += term(Side::input, rank, peer) - term(Side::output, peer, rank);
    }
  } else {
    const std::uint64_t sent = hash_with(Side::input, rank);
    const std::uint64_t expected = hash_with(Side::output, rank);
    common = scramble(common, sent);
    if (sent != expected) share = scramble(expected, rank);
  }
  return share + share_of_common(common, rank, comm_.size());
}

// Ranks that agree, as most do, find that out by one short allreduce.
void Verifier::compare(const std::exception_ptr& refusal) {
  std::uint64_t checksum = refusal ? scramble(0, comm_.rank()) : share_of_checksum();
  comm_.sum({&checksum, 1});
  if (checksum == 0) return;
  CallSignature own = signature(refusal);
  CallSignatures all = gather(own);
  if (!all.find_fault()) {
    if (const std::optional<Failure> fault = compare_blocks()) own.note(*fault);
    all = gather(own);
  }
  if (!all.find_fault()) return;
  const std::exception_ptr verdict = all.verdict(comm_.rank());
  // No rank's error handler may end the job before rank 0 has printed that.
  communicate({.shape = {.collective = Collective::barrier}});
  std::rethrow_exception(verdict);
}

CallSignature Verifier::signature(const std::exception_ptr& refusal) const {
  const int rank = comm_.rank();
  CallSignature own;
  own.header = {static_cast<int>(shape_.collective), shape_.root, comm_.world().threshold(),
                labels_.left_to_host ? 1 : 0, short_name(labels_.operation)};
  if (refusal) {
    const mpi::Cause cause = mpi::cause_of(refusal);
    own.note({cause.code, "on rank " + std::to_string(rank) + ", " + cause.message});
    own.share_of_checksum = scramble(0, rank);
  } else {
    own.share_of_checksum = share_of_checksum();
    own.sent = block_with(Side::input, rank);
    own.expected = block_with(Side::output, rank);
  }
  return own;
}

CallSignatures Verifier::gather(const CallSignature& own) {
  CallSignatures all(comm_.size(), own);
  communicate(all.allgather());
  return all;
}

BlockLabel Verifier::block_with(Side side, int peer) const {
  return {bytes_with(side, peer), shape_.element_size, signature_with(side, peer)};
}

std::optional<Failure> Verifier::compare_blocks() {
  const int rank = comm_.rank();
  std::vector<BlockLabel> own(comm_.size());
  std::vector<BlockLabel> sent(comm_.size());
  for (int peer = 0; peer < comm_.size(); ++peer) {
    if (flows(rank, peer)) own[peer] = block_with(Side::input, peer);
  }
  communicate({.shape = {.collective = Collective::alltoall, .bytes = sizeof(BlockLabel)},
               .input = own.data(),
               .output = sent.data()});
  for (int peer = 0; peer < comm_.size(); ++peer) {
    if (!flows(peer, rank)) continue;
    if (auto finding = difference(sent[peer], peer, block_with(Side::output, peer), rank)) {
      return finding;
    }
  }
  return {};
}

void Verifier::communicate(const Call& call) {
  comm_.run(
      call.shape.collective, [&](Call& blank) { blank = call; }, Communicator::Caller::library);
}

}  // namespace icc::core
