// Picks the algorithm for a call. It looks only at what all ranks share, so all pick alike.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "icc/collectives/lowering/chunks.h"
#include "icc/collectives/selection/catalogue.h"
#include "icc/schedule/cost.h"
#include "icc/schedule/shape.h"

namespace icc::core {

inline constexpr std::int64_t kDefaultThreshold = 2048;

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
};

struct Choice {
  Candidate winner;
  std::string warning{};  // Set if a forced algorithm had to give way.
};

// Every algorithm that can serve the call, in catalogue order.
std::vector<Candidate> candidates(const Shape& shape, const Grid& grid, const Policy& policy);

// The short algorithms' recipes and prices on one grid, each a straight line in the length.
struct ShortPrices {
  struct Offer {
    Candidate when_empty;
    double seconds_per_byte;
  };

  struct Entry {
    Collective collective;
    Order order;
    Machine machine;
    Range lengths;  // Those at which the offers were priced.
    std::vector<Offer> offers;
  };

  std::vector<Entry> entries;
};

// A caller that keeps `known` with its grid has each collective's short algorithms priced once.
Choice choose(const Shape& shape, const Grid& grid, const Policy& policy,
              ShortPrices* known = nullptr);

}  // namespace icc::core
