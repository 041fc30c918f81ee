#include "icc/collectives/selection/catalogue.h"

#include <algorithm>
#include <array>
#include <vector>

#include "icc/base/immortal.h"
#include "icc/collectives/selection/hybrid.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using enum Collective;

constexpr std::array kCutting = {bcast, reduce, allreduce, allgather, reduce_scatter};
constexpr std::array kBcastAndDual = {bcast, reduce};
constexpr std::array kScatterAndDual = {scatter, gather};
constexpr std::array kForwarding = {scatter, gather, alltoall};
constexpr std::array kAllreduceAndBarrier = {allreduce, barrier};

constexpr auto kHybrids = std::to_array<Algorithm>({
    {"hybrid", kCutting, hybrid},
    {"folded", kCutting, folded},
    {"multicolour", kCutting, multicolour},
    {"bidirectional", kCutting, bidirectional},
    {"hierarchical", kAllreduceAndBarrier, hierarchical, Length::short_vector, false, true},
    {"row_column", kForwarding, row_column, Length::long_vector, true},
});

std::span<const Collective> families_of(const BuildingBlock& block) {
  if (block.kind == bcast) return kBcastAndDual;
  if (block.kind == scatter) return kScatterAndDual;
  if (block.kind == allgather) return kCutting;
  return {&block.kind, 1};
}

struct Catalogue {
  std::vector<Algorithm> algorithms;

  Catalogue() {
    add(Alone::on_whole_group);
    algorithms.insert(algorithms.end(), kHybrids.begin(), kHybrids.end());
    add(Alone::along_axes);
    // At the same price it is better to need no scratch.
    std::stable_partition(algorithms.begin(), algorithms.end(),
                          [](const auto& each) { return !each.needs_scratch; });
  }

  void add(Alone alone) {
    for (const BuildingBlock* block : registry()) {
      if (block->alone != alone) continue;
      const Order keeps = alone == Alone::along_axes ? Order::any : block->keeps;
      algorithms.push_back({block->name, families_of(*block), nullptr, block->length,
                            block->needs_scratch, false, keeps, block});
    }
  }
};

// Along the outermost axis first and the rows last, so no hop is diagonal, and each node, socket
// and cache is entered once.
std::optional<Recipe> bcast_by_axes(const Problem& problem, const BuildingBlock& block) {
  const Grid& grid = problem.grid;
  LaneRecipe lane;
  const auto add = [&](std::vector<Stage>& stages, const Dimension& dimension) {
    if (!block.can_run_on(problem.line(dimension))) return false;
    stages.push_back(with_best_knobs(problem, {&block, dimension}, problem.bytes).stage);
    return true;
  };
  if (!grid.has_levels()) lane.subgroups = stages_for_extra_ranks(problem);
  for (const Dimension& level : levels_of(grid)) {
    if (!add(lane.subgroups, level)) return {};
  }
  const std::vector<Axis> axes = grid.long_axes();
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (*axis == Axis::row && grid.has_levels()) continue;
    if (!add(lane.middle, {.axis = *axis, .length = grid.length(*axis), .contenders = 1}))
      return {};
  }
  return Recipe{lane};
}

// Neighbours in the line should be neighbours on the machine if the call allows it.
Dimension whole_group(const Problem& problem) {
  const bool is_free = problem.order == Order::any && family_of(problem.collective) != scan;
  const bool has_places = problem.grid.has_links() || problem.grid.has_levels();
  return problem.grid.whole(is_free && has_places ? Axis::all_by_place : Axis::all);
}

Recipe in_variants(Problem problem, Stage stage) {
  const BuildingBlock& block = *stage.block;
  const int lanes = problem.contention.lanes = stage.knobs.variants;
  if (block.has_radix() || block.is_pipeline)
    stage = with_best_knobs(problem, stage, problem.bytes / lanes).stage;
  Recipe recipe(lanes);
  for (LaneRecipe& lane : recipe) {
    const bool cuts = block.kind == allgather;
    (cuts ? lane.cuts : block.kind == scatter ? lane.scatters : lane.middle) = {stage};
    // InterCom's long form, in which a bcast is a scatter and an allgather.
    if (cuts && has_root(problem.collective))
      lane.scatters = {plain_scatter(stage.dimension, true)};
    ++stage.knobs.variant;
  }
  return recipe;
}

std::optional<Recipe> on_whole_group(const Problem& problem, const BuildingBlock& block) {
  const Dimension everyone = whole_group(problem);
  if (!block.can_run_on(problem.line(everyone))) return {};
  const int most = block.most_variants != nullptr ? block.most_variants(problem.grid) : 0;
  std::vector<Recipe> recipes;
  for (int variants = block.variants; variants <= std::max(block.variants, most); ++variants)
    recipes.push_back(in_variants(problem, {&block, everyone, {.variants = variants}}));
  return cheapest_recipe(problem, std::move(recipes));
}

}  // namespace

bool Algorithm::serves(Collective collective) const {
  const Traits& traits = traits_of(collective);
  return std::ranges::count(families, traits.family) > 0 && (traits.shares_sizes || !needs_scratch);
}

bool Algorithm::is_for(Length wanted, Collective collective) const {
  const Traits& traits = traits_of(collective);
  const bool cuts_vector =
      block != nullptr && block->kind == allgather && traits.blocks == BlockSizes::none;
  if (cuts_vector) return wanted == Length::long_vector;
  return length == wanted || length >= Length::both || !traits.shares_sizes;
}

std::int64_t Algorithm::chunk_bytes(Collective collective, int ranks, std::int64_t usual) const {
  if (needs_scratch) return usual;
  if (!reduces(collective)) return kNoChunks;
  // An allreduce that works in its output has chunks only to keep the cache warm.
  const std::int64_t chunk = collective == allreduce ? usual * std::max(1, ranks / 4) : usual;
  const bool relays = block != nullptr && block->is_for_shared_memory && block->kind == allgather;
  return relays ? std::min(chunk, ranks * kLongestRelay) : chunk;
}

std::optional<Recipe> Algorithm::recipe(const Problem& problem) const {
  if (block == nullptr) return hybrid(problem);
  if (block->alone == Alone::along_axes) return along_axes(problem, *block);
  const bool has_axes = problem.grid.has_several_axes() || problem.grid.has_extra_ranks() ||
                        problem.grid.has_levels();
  const bool is_short_bcast = block->kind == bcast && length == Length::short_vector;
  if (is_short_bcast && has_axes && problem.order == Order::any)
    return bcast_by_axes(problem, *block);
  const bool has_local_peers = problem.grid.spans_nodes() && problem.grid.longest_row() > 1;
  if (block->most_variants != nullptr && has_local_peers) return between_nodes(problem, *block);
  return on_whole_group(problem, *block);
}

std::span<const Algorithm> catalogue() {
  static const Immortal<Catalogue> kCatalogue;
  return kCatalogue.value.algorithms;
}

}  // namespace icc::core
