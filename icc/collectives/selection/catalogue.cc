#include "icc/collectives/selection/catalogue.h"

#include <array>

#include "icc/collectives/selection/hybrid.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using enum Collective;
using MaybeRecipe = std::optional<Recipe>;

Stage across_all(const Problem& problem, const BuildingBlock& block) {
  return {&block, problem.grid.whole(Axis::all)};
}

template <const BuildingBlock& kMethod>
MaybeRecipe middle_only(const Problem& problem, Order /*needed*/) {
  return Recipe{{.middle = {across_all(problem, kMethod)}}};
}

template <const BuildingBlock& kMethod>
MaybeRecipe scatter_only(const Problem& problem, Order /*needed*/) {
  return Recipe{{.scatters = {across_all(problem, kMethod)}}};
}

// InterCom's long form, in which a bcast is a scatter and an allgather.
template <const BuildingBlock& kMethod>
MaybeRecipe cut_once(const Problem& problem, Order /*needed*/) {
  LaneRecipe lane{.cuts = {across_all(problem, kMethod)}};
  if (has_root(problem.collective)) lane.scatters = {across_all(problem, kTreeScatter)};
  return Recipe{lane};
}

// Given the freedom, it goes down the root's column and then along every row, so no hop is
// diagonal, and each node is entered once.
MaybeRecipe tree(const Problem& problem, Order needed) {
  if (needed != Order::any) return middle_only<kTreeBcast>(problem, needed);
  const bool by_axes = problem.grid.is_two_dimensional() || problem.grid.has_extra_ranks();
  LaneRecipe lane{.subgroups = best_for_subgroups(problem)};
  for (const Axis axis : by_axes ? std::vector{Axis::column, Axis::row} : std::vector{Axis::all}) {
    const Dimension dimension{.axis = axis, .length = problem.grid.length(axis), .contenders = 1};
    if (by_axes && dimension.length == 1) continue;
    lane.middle.push_back(with_best_radix(problem, {&kTreeBcast, dimension}, problem.bytes));
  }
  return Recipe{lane};
}

template <const BuildingBlock& kMethod, int kLanes>
MaybeRecipe pipelined(const Problem& problem, Order /*needed*/) {
  Stage stage = with_best_segment(problem, across_all(problem, kMethod), problem.bytes / kLanes);
  Recipe recipe;
  for (; stage.knobs.variant < kLanes; ++stage.knobs.variant) recipe.push_back({.middle = {stage}});
  return recipe;
}

MaybeRecipe star(const Problem& problem, Order needed) {
  constexpr int kRadix = 8;
  Stage stage = across_all(problem, kStarAllreduce);
  if (needed == Order::any) stage.knobs.radix = kRadix;
  return Recipe{{.middle = {stage}}};
}

MaybeRecipe mesh_trees(const Problem& problem, Order needed) {
  if (!problem.grid.has_links() || !problem.grid.is_two_dimensional()) return {};
  return pipelined<kMeshTreeBcast, 2>(problem, needed);
}

constexpr CollectiveSet kCutting = {bcast,      reduce,         allreduce,           allgather,
                                    allgatherv, reduce_scatter, reduce_scatter_block};
constexpr CollectiveSet kVectors = {bcast, reduce, allreduce};
constexpr CollectiveSet kBlocks = {allgather, allgatherv, reduce_scatter, reduce_scatter_block};
constexpr Length kShort = Length::short_vector;
constexpr Length kLong = Length::long_vector;
constexpr Length kTurns = Length::short_when_oversubscribed;
constexpr Length kBoth = Length::both;

// clang-format off
constexpr auto kCatalogue = std::to_array<Algorithm>({
  // name           serves                length  keeps         relays
  {"dissemination", {barrier},            kBoth,  Order::any,   false, middle_only<kDisseminationBarrier>},
  {"tree",          {bcast, reduce},      kShort, Order::fixed, false, tree},
  {"star",          {allreduce},          kTurns, Order::fixed, false, star},
  {"doubling",      {allreduce},          kShort, Order::fixed, false, middle_only<kDoublingAllreduce>},
  {"doubling",      {scan, exscan},       kShort, Order::fixed, false, middle_only<kDoublingScan>},
  {"direct",        {gather, scatter},    kLong,  Order::any,   false, scatter_only<kDirectScatter>},
  {"direct",        {gatherv, scatterv},  kBoth,  Order::any,   false, scatter_only<kDirectScatter>},
  {"tree",          {gather, scatter},    kShort, Order::any,   true,  scatter_only<kTreeScatter>},
  {"pairwise",      {alltoall},           kLong,  Order::any,   false, middle_only<kPairwiseAlltoall>},
  {"pairwise",      {alltoallv},          kBoth,  Order::any,   false, middle_only<kPairwiseAlltoall>},
  {"bruck",         {alltoall},           kShort, Order::any,   true,  middle_only<kBruckAlltoall>},
  {"bucket",        kCutting,             kLong,  Order::any,   false, cut_once<kBucketAllgather>},
  {"circulant",     kBlocks,              kBoth,  Order::any,   false, cut_once<kCirculantAllgather>},
  {"circulant",     kVectors,             kLong,  Order::any,   false, cut_once<kCirculantAllgather>},
  {"halving",       kBlocks,              kBoth,  Order::fixed, false, cut_once<kHalvingAllgather>},
  {"halving",       kVectors,             kLong,  Order::fixed, false, cut_once<kHalvingAllgather>},
  {"pipelined",     {bcast, reduce},      kLong,  Order::any,   false, pipelined<kChainBcast, 1>},
  {"pipelined",     {scan, exscan},       kLong,  Order::ranks, false, pipelined<kChainScan, 1>},
  {"twin_tree",     {bcast, reduce},      kLong,  Order::any,   false, pipelined<kTwinTreeBcast, 2>},
  {"mesh_trees",    {bcast, reduce},      kLong,  Order::any,   false, mesh_trees},
  {"hybrid",        kCutting,             kLong,  Order::any,   false, hybrid},
  {"folded",        kCutting,             kLong,  Order::any,   false, folded},
  {"multicolour",   kCutting,             kLong,  Order::any,   false, multicolour},
  {"bidirectional", kCutting,             kLong,  Order::any,   false, bidirectional},
  {"swing",         kCutting,             kLong,  Order::any,   false, swing},
  {"row_column",    {gather, scatter, alltoall}, kLong, Order::any, true, row_column},
});
// clang-format on

}  // namespace

std::span<const Algorithm> catalogue() { return kCatalogue; }

}  // namespace icc::core
