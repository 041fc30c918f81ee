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
constexpr std::array kRelaying = {scatter, gather, alltoall};
constexpr std::array kAllreduce = {allreduce};

constexpr auto kHybrids = std::to_array<Algorithm>({
    {"hybrid", kCutting, hybrid},
    {"folded", kCutting, folded},
    {"multicolour", kCutting, multicolour},
    {"bidirectional", kCutting, bidirectional},
    {"hierarchical", kAllreduce, hierarchical, Length::short_vector, false, true},
    {"row_column", kRelaying, row_column, Length::long_vector, true},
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

// Down the root's column and then along every row, so no hop is diagonal, and each node is entered
// once.
std::optional<Recipe> bcast_by_axes(const Problem& problem, const BuildingBlock& block) {
  LaneRecipe lane{.subgroups = stages_for_extra_ranks(problem)};
  for (const Axis axis : {Axis::column, Axis::row}) {
    const Dimension dimension{.axis = axis, .length = problem.grid.length(axis), .contenders = 1};
    if (dimension.length == 1) continue;
    if (!block.can_run_on(problem.line(dimension))) return {};
    lane.middle.push_back(with_best_knobs(problem, {&block, dimension}, problem.bytes).stage);
  }
  return Recipe{lane};
}

std::optional<Recipe> on_whole_group(const Problem& problem, const BuildingBlock& block) {
  Stage stage{&block, problem.grid.whole(Axis::all)};
  if (!block.can_run_on(problem.line(stage.dimension))) return {};
  if (block.has_radix() || block.is_pipeline) {
    stage = with_best_knobs(problem, stage, problem.bytes / block.variants).stage;
  }
  Recipe recipe(block.variants);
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
  // An allreduce that works in its output has chunks only to keep the cache warm.
  if (collective == allreduce) return usual * std::max(1, ranks / 4);
  return reduces(collective) ? usual : kNoChunks;
}

std::optional<Recipe> Algorithm::recipe(const Problem& problem) const {
  if (block == nullptr) return hybrid(problem);
  if (block->alone == Alone::along_axes) return along_axes(problem, *block);
  const bool has_axes = problem.grid.is_two_dimensional() || problem.grid.has_extra_ranks();
  const bool is_short_bcast = block->kind == bcast && length == Length::short_vector;
  if (is_short_bcast && has_axes && problem.order == Order::any)
    return bcast_by_axes(problem, *block);
  return on_whole_group(problem, *block);
}

std::span<const Algorithm> catalogue() {
  static const Immortal<Catalogue> kCatalogue;
  return kCatalogue.value.algorithms;
}

}  // namespace icc::core
