// An algorithm as a small tree of building blocks: what is priced, printed and written out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "icc/collectives/algorithms/building_block.h"
#include "icc/groups/grid.h"
#include "icc/schedule/shape.h"

namespace icc::core {

struct Stage {
  const BuildingBlock* block;
  Dimension dimension;
  Knobs knobs{};

  bool operator==(const Stage&) const = default;
};

// What one lane does with its share of the vector. The lists run from the outside in:
//
//   bcast      scatters  >  middle (bcast)     >  cuts (allgather)
//   reduce     cuts (reduce-scatter)  >  middle (reduce)     >  scatters (gather)
//   allreduce  cuts (reduce-scatter)  >  middle (allreduce)  >  cuts (allgather)
//
// Allgather and reduce-scatter have only cuts, scatter and gather only scatters, and the rest only
// a middle. With one list empty this is InterCom's short or long algorithm; with both, its hybrid.
//
// Around all other stages, each subgroup reduces or gathers to its leader, and gets the result from
// it by a bcast or a scatter. That serves the extra ranks, which rows and columns leave out. In a
// short call a whole row can be a subgroup too, or each level of a node.
struct LaneRecipe {
  std::vector<Stage> scatters{};
  std::vector<Stage> middle{};
  std::vector<Stage> cuts{};
  std::vector<Stage> subgroups{};  // Bcasts.

  bool operator==(const LaneRecipe&) const = default;
};

using Recipe = std::vector<LaneRecipe>;

// For example "scatter:tree(row 4) > bcast:tree(column 3) > allgather:bucket(row 4)".
std::string describe(const Recipe& recipe, Collective collective);

// What the cost model needs to know of a call. All ranks share it.
struct Problem {
  const Grid& grid;
  const Machine& machine;
  Collective collective;
  double bytes;  // Of the whole vector.
  Order order = Order::any;
  int forced_radix = 0;
  std::int64_t forced_segment = 0;
  Contention contention{};

  LineModel line(const Dimension& dimension, bool reducing = false) const {
    return {machine, grid, dimension, reducing, contention};
  }
};

// The first scatter that fits every line, among those that need scratch or those that do not.
Stage plain_scatter(const Dimension& dimension, bool needs_scratch);

// The stage that moves single blocks within the subgroups.
inline Stage scatter_within(const Stage& subgroups) {
  return plain_scatter(subgroups.dimension, false);
}

// For `bytes` entering it. An allreduce runs a cut twice, and this counts both.
Cost price(const Problem& problem, const Stage& stage, double bytes);

double predict_seconds(const Problem& problem, const Recipe& recipe);

// Of one or more. Ties go to the earlier.
Recipe cheapest_recipe(const Problem& problem, std::vector<Recipe> recipes);

}  // namespace icc::core
