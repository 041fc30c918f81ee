// What ICC_VERIFY tells other ranks of a call, and how it words their differences.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "icc/base/failure.h"
#include "icc/runtime/call.h"
#include "icc/runtime/verify/labels.h"

namespace icc::core {

class Communicator;

// What must be the same on all ranks.
struct CallHeader {
  std::int64_t collective;
  std::int64_t root;
  std::int64_t threshold;
  std::int64_t left_to_host;
  ShortName operation;
};

// What one rank has for another, or expects from it.
struct BlockLabel {
  std::int64_t bytes = 0;
  std::int64_t element_size = 0;
  Signature signature;
};

std::optional<Failure> difference(const CallHeader& rank_0s, const CallHeader& header, int rank);
std::optional<Failure> difference(const BlockLabel& sent, int sender, const BlockLabel& expected,
                                  int receiver);

// All that one rank says of a non-blocking call.
struct CallSignature {
  CallHeader header{};
  BlockLabel own_block;
  std::uint64_t share_of_checksum = 0;
  std::int64_t refusal = 0;  // A Code.
  std::array<char, 256> reason{};
};

class CallSignatures {
 public:
  CallSignatures(const Communicator& comm, const CallSignature& own);

  Collective collective() const { return collective_; }
  Call allgather();

  // After the allgather. Null if the ranks agree; otherwise the same on all, and rank 0 prints it.
  std::exception_ptr verdict(int rank) const;

 private:
  Failure find_fault() const;

  Collective collective_;
  std::vector<CallSignature> all_;
};

}  // namespace icc::core
