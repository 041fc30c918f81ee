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

std::optional<Failure> difference(const BlockLabel& sent, int sender, const BlockLabel& expected,
                                  int receiver);

// All that one rank says of a call.
struct CallSignature {
  void note(const Failure& failure);

  CallHeader header{};
  BlockLabel sent;  // These two are of every block, if blocks are equal.
  BlockLabel expected;
  std::uint64_t share_of_checksum = 0;
  std::int64_t fault = 0;  // A Code: what this rank has found wrong by itself.
  std::array<char, 384> reason{};
};

// A reduction counts as flowing between all ranks, since all must agree on its vector.
bool flows(Collective collective, int root, int from, int to);

class CallSignatures {
 public:
  CallSignatures(int ranks, const CallSignature& own) : all_(ranks, own) {}

  Collective collective() const { return collective_; }
  Call allgather();

  // These two follow the allgather, and give the same on all ranks.
  std::optional<Failure> find_fault() const;   // One that a rank noted, or in the headers.
  std::exception_ptr verdict(int rank) const;  // Null if the ranks agree. Rank 0 prints it.

 private:
  std::optional<Failure> compare_equal_blocks() const;

  std::vector<CallSignature> all_;
  Collective collective_ = static_cast<Collective>(all_.front().header.collective);
};

}  // namespace icc::core
