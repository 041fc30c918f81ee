#include "icc/collectives/lowering/planner.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "icc/collectives/lowering/buffer_map.h"
#include "icc/collectives/lowering/composition.h"
#include "icc/schedule/placement.h"
#include "icc/schedule/strides.h"

namespace icc::core {
namespace {

// A block has a leaf for each lane, except in an all-to-all, whose lanes take whole blocks. A
// lane's share of one vector has enough for any lane's cuts.
int parts_of(const Recipe& recipe, Collective collective) {
  if (traits_of(collective).blocks_in == BlocksIn::both) return 1;
  if (traits_of(collective).blocks != BlockSizes::none) return static_cast<int>(recipe.size());
  int parts = 1;
  for (const LaneRecipe& lane : recipe) {
    int cut = 1;
    for (const Stage& stage : lane.cuts) cut *= stage.dimension.length;
    parts = std::lcm(parts, cut);
  }
  return parts;
}

}  // namespace

std::int64_t leaves_of(const Recipe& recipe, Collective collective, int ranks) {
  const bool has_blocks = traits_of(collective).blocks != BlockSizes::none;
  return parts_of(recipe, collective) * (has_blocks ? ranks : std::ssize(recipe));
}

std::int64_t short_leaves(const Candidate& chosen, Collective collective, int ranks) {
  const std::int64_t leaves = leaves_of(chosen.recipe, collective, ranks);
  if (chosen.bytes_of_chunk <= kShortMessageBytes) return leaves;
  const std::uint64_t most = kShortMessageBytes * leaves / chosen.bytes_of_chunk;
  return static_cast<std::int64_t>(std::bit_floor(most));
}

CallPlan make_plan(const Candidate& chosen, const Shape& shape, const Grid& grid, int rank,
                   std::int64_t chunk_bytes) {
  const Collective collective = shape.collective;
  const int ranks = grid.size();
  CallPlan plan{.rank = rank,
                .ranks = ranks,
                .parts = parts_of(chosen.recipe, collective),
                .chunk_bytes = chosen.algorithm->chunk_bytes(collective, ranks, chunk_bytes),
                .algorithm = chosen.algorithm->name,
                .composition = describe(chosen.recipe, collective)};

  const BlockSizes sizes = traits_of(collective).blocks;
  const int block =
      plan.parts * (sizes == BlockSizes::none ? static_cast<int>(chosen.recipe.size()) : 1);
  if (block == 1 && sizes != BlockSizes::uneven) {
    plan.uniform_up_to = longest_window(plan.chunk_bytes, sizes == BlockSizes::equal ? ranks : 1);
  }
  const std::vector<Script> lanes = compose(chosen.recipe, grid, rank, shape, plan.parts,
                                            short_leaves(chosen, collective, ranks));
  plan.schedule = place(lanes, map_buffers(shape, rank, ranks, block), rank);
  if (sizes == BlockSizes::none) return plan;
  for (Lane& lane : plan.schedule.lanes) join_strided_pieces(lane, block);
  return plan;
}

}  // namespace icc::core
