// The algorithms that can be chosen or forced: the registry's building blocks, each run alone, and
// the hybrids of them.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "icc/collectives/selection/recipe.h"

namespace icc::core {

struct Algorithm {
  std::string_view name;
  std::span<const Collective> families;
  std::optional<Recipe> (*hybrid)(const Problem& problem) = nullptr;
  Length length = Length::long_vector;
  bool needs_scratch = false;  // So it works in chunks.
  bool is_for_nodes = false;   // Elsewhere it runs only when it is named.
  Order keeps = Order::any;
  const BuildingBlock* block = nullptr;  // Unless it is a hybrid.

  bool serves(Collective collective) const;
  bool is_for(Length wanted, Collective collective) const;
  bool has_radix() const { return block != nullptr && block->has_radix(); }
  bool has_segments() const { return block != nullptr && block->is_pipeline; }

  // Where the setting is `usual`. kNoChunks if it has no use for any.
  std::int64_t chunk_bytes(Collective collective, int ranks, std::int64_t usual) const;

  // Its best recipe for the problem, or none if the group lacks the shape for it.
  std::optional<Recipe> recipe(const Problem& problem) const;
};

// Ties go to the earlier entry. A name may appear more than once, but only once for each
// collective.
std::span<const Algorithm> catalogue();

}  // namespace icc::core
