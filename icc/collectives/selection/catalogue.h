// The algorithms that can be chosen or forced, and what each requires.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "icc/collectives/selection/recipe.h"

namespace icc::core {

// How strictly a reduction's operands are arranged. Each level implies those before it.
enum class Order : std::uint8_t {
  any,    // Needs a commutative operator.
  ranks,  // Lower ranks are always on the left.
  fixed,  // The brackets too depend on the rank count alone.
};

enum class Length : std::uint8_t { short_vector, long_vector, both, short_when_oversubscribed };

class CollectiveSet {
 public:
  constexpr CollectiveSet(std::initializer_list<Collective> members) {
    for (const Collective member : members) bits_ |= 1U << static_cast<int>(member);
  }

  constexpr bool contains(Collective member) const {
    return (bits_ >> static_cast<int>(member) & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

struct Algorithm {
  std::string_view name;
  CollectiveSet serves;
  Length length;
  Order keeps;
  bool relays_blocks;  // Holds other ranks' blocks on their way, and so works in chunks.

  // Its best recipe for the problem, or none if the group lacks the shape for it.
  std::optional<Recipe> (*recipe)(const Problem& problem, Order needed);
};

// Ties go to the earlier entry. A name appears more than once, but only once for each collective.
std::span<const Algorithm> catalogue();

}  // namespace icc::core
