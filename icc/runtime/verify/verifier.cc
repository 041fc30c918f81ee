#include "icc/runtime/verify/verifier.h"

#include <algorithm>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "icc/base/hash.h"
#include "icc/base/report.h"
#include "icc/ops/builtin.h"

namespace icc::core {
namespace {

std::optional<Failure> finding_of(const std::exception_ptr& refusal, int rank) {
  if (!refusal) return {};
  const std::string where = "on rank " + std::to_string(rank) + ", ";
  try {
    std::rethrow_exception(refusal);
  } catch (const Failure& failure) {
    return Failure(failure.code(), where + failure.what());
  } catch (const std::bad_alloc&) {
    return Failure(Code::malloc, where + "memory ran out; free some");
  } catch (const std::exception& error) {
    return Failure(Code::argument, where + error.what());
  }
}

}  // namespace

// A reduction counts as flowing between all ranks, since all must agree on its vector.
bool Verifier::flows(int from, int to) const {
  using enum Collective;
  const Collective collective = shape_.collective;
  if (collective == bcast || collective == scatter || collective == scatterv) {
    return from == shape_.root;
  }
  if (collective == gather || collective == gatherv) return to == shape_.root;
  return collective != barrier;
}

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

void Verifier::compare(const std::exception_ptr& refusal) {
  static const Reduction sum = *builtin_reduction(Element::uint64, Operator::sum);
  std::uint64_t checksum = refusal ? scramble(0, comm_.rank()) : share_of_checksum();
  communicate(
      {.shape = {.collective = Collective::allreduce, .in_place = true, .bytes = sizeof checksum},
       .output = &checksum,
       .reduction = sum});
  if (checksum == 0) return;
  // These find nothing if the only difference is a type that matches any other.
  raise_first(finding_of(refusal, comm_.rank()));
  raise_first(compare_headers());
  raise_first(compare_blocks());
}

CallSignature Verifier::signature(const std::exception_ptr& refusal) const {
  CallSignature signature;
  signature.header = header();
  if (const std::optional<Failure> finding = finding_of(refusal, comm_.rank())) {
    signature.share_of_checksum = scramble(0, comm_.rank());
    signature.refusal = static_cast<std::int64_t>(finding->code());
    std::string_view(finding->what()).copy(signature.reason.data(), signature.reason.size() - 1);
  } else {
    signature.share_of_checksum = share_of_checksum();
    signature.own_block = block_with(Side::input, comm_.rank());
  }
  return signature;
}

CallHeader Verifier::header() const {
  return {static_cast<int>(shape_.collective), shape_.root, comm_.world().threshold(),
          labels_.left_to_host ? 1 : 0, short_name(labels_.operation)};
}

BlockLabel Verifier::block_with(Side side, int peer) const {
  return {bytes_with(side, peer), shape_.element_size, signature_with(side, peer)};
}

std::optional<Failure> Verifier::compare_headers() {
  CallHeader first = header();
  communicate(
      {.shape = {.collective = Collective::bcast, .bytes = sizeof first}, .output = &first});
  return difference(first, header(), comm_.rank());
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

// Collective. Throws the finding of the lowest rank that has one.
void Verifier::raise_first(const std::optional<Failure>& finding) {
  const auto own = static_cast<std::int64_t>(finding ? finding->code() : Code::ok);
  const std::vector<std::int64_t> codes = comm_.allgather({&own, 1});
  const auto first = std::ranges::find_if(codes, [](std::int64_t code) { return code != 0; });
  if (first == codes.end()) return;
  const std::string_view text = finding ? finding->what() : "";
  std::vector<std::int64_t> letters(text.begin(), text.end());
  comm_.bcast(letters, static_cast<int>(first - codes.begin()));
  const std::string message(letters.begin(), letters.end());
  if (comm_.rank() == 0) report(std::string(name_of(shape_.collective)) + ": " + message);
  // No rank's error handler may end the job before that line is out.
  communicate({.shape = {.collective = Collective::barrier}});
  throw ReportedFailure(static_cast<Code>(*first), message);
}

void Verifier::communicate(const Call& call) {
  comm_.run(
      call.shape.collective, [&](Call& blank) { blank = call; }, Communicator::Caller::library);
}

}  // namespace icc::core
