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
  using Side = Communicator::Side;

  bool flows(int from, int to) const;
  std::int64_t bytes_with(Side side, int peer) const;
  const Signature& signature_with(Side side, int peer) const;
  std::uint64_t hash_with(Side side, int peer) const;
  std::uint64_t share_of_checksum() const;
  CallHeader header() const;
  BlockLabel block_with(Side side, int peer) const;

  std::optional<Failure> compare_headers();
  std::optional<Failure> compare_blocks();
  void raise_first(const std::optional<Failure>& finding);
  void communicate(const Call& call);

  Communicator& comm_;
  const Shape& shape_;
  const Labels& labels_;
};

}  // namespace icc::core
