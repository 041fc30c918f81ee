#include "icc/runtime/verifier.h"

#include <algorithm>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "icc/runtime/report.h"

namespace icc::core {
namespace {

using std::to_string;

// Checksums are added up, so every bit of a value must reach every bit of the result.
std::uint64_t scramble(std::uint64_t hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
  return hash ^ (hash >> 32);
}

bool has_uneven_blocks(Collective collective) {
  using enum Collective;
  return collective == gatherv || collective == scatterv || collective == allgatherv ||
         collective == reduce_scatter || collective == alltoallv;
}

std::string rank_name(int rank) { return "rank " + to_string(rank); }

std::optional<Failure> finding_of(const std::exception_ptr& refusal, int rank) {
  if (!refusal) return {};
  const std::string where = "on " + rank_name(rank) + ", ";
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

std::string_view operator_label(Operator builtin) {
  using enum Operator;
  switch (builtin) {
    case sum:
      return "sum";
    case prod:
      return "product";
    case min:
      return "minimum";
    case max:
      return "maximum";
    case land:
      return "logical and";
    case lor:
      return "logical or";
    case lxor:
      return "logical xor";
    case band:
      return "bitwise and";
    case bor:
      return "bitwise or";
    case bxor:
      return "bitwise xor";
  }
  return {};
}

// What must be the same on all ranks.
struct Verifier::Header {
  std::int64_t collective;
  std::int64_t root;
  std::int64_t threshold;
  std::int64_t left_to_host;
  ShortName operation;

  std::string collective_name() const { return std::string(kCollectiveNames[collective]); }
  std::string operation_name() const {
    return std::string(operation.data()) +
           (left_to_host != 0 ? " on a type for which MPI does not define it" : "");
  }
};

// What one rank has for another.
struct Verifier::Block {
  std::int64_t bytes = 0;
  std::int64_t element_size = 0;
  Signature signature;
};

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
  return share + (rank == 0 ? common * (1 - comm_.size()) : common);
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

std::optional<Failure> Verifier::compare_headers() {
  const Header own{static_cast<int>(shape_.collective), shape_.root, comm_.world().threshold(),
                   labels_.left_to_host ? 1 : 0, short_name(labels_.operation)};
  Header first = own;
  communicate(
      {.shape = {.collective = Collective::bcast, .bytes = sizeof first}, .output = &first});
  const auto differ = [&](Code code, const std::string& verb, const std::string& firsts,
                          const std::string& owns, const std::string& cure) {
    return Failure(code, "rank 0 " + verb + " " + firsts + " but " + rank_name(comm_.rank()) + " " +
                             verb + " " + owns + "; " + cure + " on every rank");
  };
  if (first.collective != own.collective) {
    return differ(Code::mismatch, "calls", first.collective_name(), own.collective_name(),
                  "make the same calls in the same order");
  }
  if (first.root != own.root) {
    return differ(Code::root, "passes the root", to_string(first.root), to_string(own.root),
                  "pass the same root");
  }
  if (first.operation_name() != own.operation_name()) {
    return differ(Code::mismatch, "reduces with", first.operation_name(), own.operation_name(),
                  "pass the same operator and datatype");
  }
  if (first.threshold != own.threshold) {
    return differ(Code::mismatch, "has iCC_g_THRESHOLD", to_string(first.threshold),
                  to_string(own.threshold), "set the same value");
  }
  return {};
}

std::optional<Failure> Verifier::compare_blocks() {
  std::vector<Block> own(comm_.size());
  std::vector<Block> sent(comm_.size());
  for (int peer = 0; peer < comm_.size(); ++peer) {
    if (!flows(comm_.rank(), peer)) continue;
    own[peer] = {bytes_with(Side::input, peer), shape_.element_size,
                 signature_with(Side::input, peer)};
  }
  communicate({.shape = {.collective = Collective::alltoall, .bytes = sizeof(Block)},
               .input = own.data(),
               .output = sent.data()});
  for (int peer = 0; peer < comm_.size(); ++peer) {
    if (!flows(peer, comm_.rank())) continue;
    if (std::optional<Failure> finding = compare_block(peer, sent[peer])) return finding;
  }
  return {};
}

std::optional<Failure> Verifier::compare_block(int sender, const Block& sent) const {
  const Block expected{bytes_with(Side::output, sender), shape_.element_size,
                       signature_with(Side::output, sender)};
  const auto differ = [&](Code code, const std::string& sents, const std::string& expecteds,
                          const std::string& cure) {
    const std::string receiver = rank_name(comm_.rank());
    return Failure(code, rank_name(sender) + " sends " + sents + " but " + receiver + " expects " +
                             expecteds + " from it; " + cure);
  };
  const auto contents = [](const Block& block) {
    return to_string(block.bytes) + " bytes of " + block.signature.name.data();
  };
  if (sent.bytes != expected.bytes) {
    return differ(Code::unequal_counts, contents(sent), contents(expected),
                  "make the counts and datatypes agree");
  }
  if (sent.bytes == 0) return {};
  if (sent.signature.hash != expected.signature.hash &&
      sent.signature.hash != Signature::kMatchesAny &&
      expected.signature.hash != Signature::kMatchesAny) {
    return differ(Code::datatype_mismatch, contents(sent), contents(expected),
                  "pass datatypes with the same sequence of basic types");
  }
  if (sent.element_size != expected.element_size) {
    return differ(Code::datatype_mismatch, "elements of " + to_string(sent.element_size) + " bytes",
                  "elements of " + to_string(expected.element_size) + " bytes",
                  "reduce the same datatype on every rank");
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
