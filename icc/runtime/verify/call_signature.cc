#include "icc/runtime/verify/call_signature.h"

#include <string>

#include "icc/base/report.h"

namespace icc::core {
namespace {

using std::to_string;

std::string rank_name(int rank) { return "rank " + to_string(rank); }

std::string collective_name(const CallHeader& header) {
  return std::string(kCollectiveNames[header.collective]);
}

std::string operation_name(const CallHeader& header) {
  return std::string(header.operation.data()) +
         (header.left_to_host != 0 ? " on a type for which MPI does not define it" : "");
}

std::string contents(const BlockLabel& block) {
  return to_string(block.bytes) + " bytes of " + block.signature.name.data();
}

std::optional<Failure> difference(const CallHeader& rank_0s, const CallHeader& header, int rank) {
  const auto differ = [&](Code code, const std::string& verb, const std::string& firsts,
                          const std::string& owns, const std::string& cure) {
    return Failure(code, "rank 0 " + verb + " " + firsts + " but " + rank_name(rank) + " " + verb +
                             " " + owns + "; " + cure + " on every rank");
  };
  if (rank_0s.collective != header.collective) {
    return differ(Code::mismatch, "calls", collective_name(rank_0s), collective_name(header),
                  "make the same calls in the same order");
  }
  if (rank_0s.root != header.root) {
    return differ(Code::root, "passes the root", to_string(rank_0s.root), to_string(header.root),
                  "pass the same root");
  }
  if (operation_name(rank_0s) != operation_name(header)) {
    return differ(Code::mismatch, "reduces with", operation_name(rank_0s), operation_name(header),
                  "pass the same operator and datatype");
  }
  if (rank_0s.threshold != header.threshold) {
    return differ(Code::mismatch, "has iCC_g_THRESHOLD", to_string(rank_0s.threshold),
                  to_string(header.threshold), "set the same value");
  }
  return {};
}

}  // namespace

std::optional<Failure> difference(const BlockLabel& sent, int sender, const BlockLabel& expected,
                                  int receiver) {
  const auto differ = [&](Code code, const std::string& sents, const std::string& expecteds,
                          const std::string& cure) {
    return Failure(code, rank_name(sender) + " sends " + sents + " but " + rank_name(receiver) +
                             " expects " + expecteds + " from it; " + cure);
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

void CallSignature::note(const Failure& failure) {
  fault = static_cast<std::int64_t>(failure.code());
  std::string_view(failure.what()).copy(reason.data(), reason.size() - 1);
}

bool flows(Collective collective, int root, int from, int to) {
  const Flow flow = reduces(collective) ? Flow::among_all : traits_of(collective).flow;
  return flow == Flow::among_all || (flow == Flow::from_root && from == root) ||
         (flow == Flow::to_root && to == root);
}

Call CallSignatures::allgather() {
  return {.shape = {.collective = Collective::allgather,
                    .in_place = true,
                    .bytes = sizeof(CallSignature)},
          .output = all_.data()};
}

std::exception_ptr CallSignatures::verdict(int rank) const {
  std::uint64_t checksum = 0;
  for (const CallSignature& signature : all_) checksum += signature.share_of_checksum;
  if (checksum == 0) return nullptr;
  std::optional<Failure> fault = find_fault();
  if (!fault && !has_uneven_blocks(collective_)) {
    fault = compare_equal_blocks();
    if (!fault) return nullptr;  // The only difference is a type that matches any other.
  }
  if (!fault)
    fault.emplace(
        Code::unequal_counts,
        "the ranks' counts or datatypes do not agree; the blocking form of this call says whose");
  if (rank == 0) report(std::string(name_of(collective_)) + ": " + fault->what());
  return std::make_exception_ptr(ReportedFailure(fault->code(), fault->what()));
}

std::optional<Failure> CallSignatures::find_fault() const {
  const int size = static_cast<int>(all_.size());
  for (const CallSignature& signature : all_) {
    if (signature.fault != 0)
      return Failure(static_cast<Code>(signature.fault), signature.reason.data());
  }
  for (int rank = 1; rank < size; ++rank) {
    if (auto fault = difference(all_[0].header, all_[rank].header, rank)) return fault;
  }
  return {};
}

std::optional<Failure> CallSignatures::compare_equal_blocks() const {
  const int size = static_cast<int>(all_.size());
  const int root = static_cast<int>(all_[0].header.root);
  for (int from = 0; from < size; ++from) {
    for (int to = 0; to < size; ++to) {
      if (!flows(collective_, root, from, to)) continue;
      if (auto fault = difference(all_[from].sent, from, all_[to].expected, to)) return fault;
    }
  }
  return {};
}

}  // namespace icc::core
