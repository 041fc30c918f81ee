// ICC_VERIFY: compares one call across the ranks before any of its data moves.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>

#include "icc/runtime/communicator.h"
#include "icc/runtime/verify/call_signature.h"
#include "icc/runtime/verify/labels.h"

namespace icc::core {

class Verifier {
 public:
  Verifier(Communicator& comm, const Shape& shape, const Labels& labels)
      : comm_(comm), shape_(shape), labels_(labels) {}

  // Collective. Returns on all ranks, or throws the same ReportedFailure on all. `refusal` is
  // what this rank's own arguments caused, if anything.
  void compare(const std::exception_ptr& refusal);

  CallSignature signature(const std::exception_ptr& refusal) const;  // Local.

 private:
  bool flows(int from, int to) const {
    return core::flows(shape_.collective, shape_.root, from, to);
  }
  std::int64_t bytes_with(Side side, int peer) const;
  const Signature& signature_with(Side side, int peer) const;
  std::uint64_t hash_with(Side side, int peer) const;
  std::uint64_t share_of_checksum() const;
  BlockLabel block_with(Side side, int peer) const;

  std::optional<Failure> compare_blocks();
  CallSignatures gather(const CallSignature& own);
  void communicate(const Call& call);

  Communicator& comm_;
  const Shape& shape_;
  const Labels& labels_;
};

}  // namespace icc::core
