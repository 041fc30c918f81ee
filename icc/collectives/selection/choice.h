// Picks the algorithm for a call. It looks only at what all ranks share, so all pick alike.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "icc/collectives/selection/catalogue.h"
#include "icc/collectives/selection/size_class.h"
#include "icc/schedule/cost.h"
#include "icc/schedule/shape.h"

namespace icc::core {

inline constexpr std::int64_t kDefaultThreshold = 2048;
inline constexpr std::int64_t kChunkBytes = 2 << 20;

// One clause of ICC_ALGORITHM.
struct Rule {
  std::optional<Collective> collective{};
  std::int64_t from = 0;
  std::int64_t to = std::numeric_limits<std::int64_t>::max();  // Both ends count.
  std::string algorithm = "auto";                              // A name, "short", "long" or "auto".
  int radix = 0;  // With 0 the cost model sets these two.
  std::int64_t segment = 0;

  bool covers(Collective called) const {
    return !collective || collective == called || collective == family_of(called);
  }
};

struct Policy {
  std::int64_t threshold = kDefaultThreshold;
  std::int64_t chunk_bytes = kChunkBytes;
  bool reproducible = false;
  Machine machine{};
  std::vector<Rule> rules{};  // The first that covers a call decides.
};

struct Candidate {
  const Algorithm* algorithm;
  Recipe recipe;
  double seconds;
  std::int64_t bytes_of_chunk = 0;  // For which its knobs were set.
};

struct Choice {
  Candidate winner;
  SizeClass lengths;      // Of the whole vector. They all get the choice that suits the longest.
  std::string warning{};  // Set if a forced algorithm had to give way.
};

// Every algorithm that can serve the call, in catalogue order.
std::vector<Candidate> candidates(const Shape& shape, const Grid& grid, const Policy& policy);

// The order of operands that the call needs. Besides this, a choice depends only on the collective
// and on the length.
inline Order needed_order(const Shape& shape, bool reproducible) {
  if (reproducible && reduces(shape.collective) && !shape.exact) return Order::fixed;
  return shape.commutative ? Order::any : Order::ranks;
}

Choice choose(const Shape& shape, const Grid& grid, const Policy& policy);

}  // namespace icc::core
