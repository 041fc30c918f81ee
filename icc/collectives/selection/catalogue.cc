#include "icc/collectives/selection/catalogue.h"

#include <array>

#include "icc/collectives/selection/hybrid.h"
#include "icc/collectives/selection/knobs.h"

namespace icc::core {
namespace {

using enum Collective;
using MaybeRecipe = std::optional<Recipe>;

Stage across_all(const Job& job, const Method& method) {
  return {&method, job.grid.whole(Axis::all)};
}

template <const Method& kMethod>
MaybeRecipe middle_only(const Job& job, Order /*needed*/) {
  return Recipe{{.middle = {across_all(job, kMethod)}}};
}

template <const Method& kMethod>
MaybeRecipe scatter_only(const Job& job, Order /*needed*/) {
  return Recipe{{.scatters = {across_all(job, kMethod)}}};
}

// InterCom's long form, in which a bcast is a scatter and an allgather.
template <const Method& kMethod>
MaybeRecipe cut_once(const Job& job, Order /*needed*/) {
  Colour colour{.cuts = {across_all(job, kMethod)}};
  if (has_root(job.collective)) colour.scatters = {across_all(job, kTreeScatter)};
  return Recipe{colour};
}

// Given the freedom, it goes down the root's column and then along every row, so no hop is
// diagonal, and each node is entered once.
MaybeRecipe tree(const Job& job, Order needed) {
  if (needed != Order::any) return middle_only<kTreeBcast>(job, needed);
  const bool by_axes = job.grid.is_two_dimensional() || job.grid.has_surplus();
  Colour colour{.teams = best_for_teams(job)};
  for (const Axis axis : by_axes ? std::vector{Axis::column, Axis::row} : std::vector{Axis::all}) {
    const Dimension dimension{.axis = axis, .length = job.grid.length(axis), .abreast = 1};
    if (by_axes && dimension.length == 1) continue;
    colour.middle.push_back(with_best_radix(job, {&kTreeBcast, dimension}, job.bytes));
  }
  return Recipe{colour};
}

template <const Method& kMethod, int kColours>
MaybeRecipe pipelined(const Job& job, Order /*needed*/) {
  Stage stage = with_best_segment(job, across_all(job, kMethod), job.bytes / kColours);
  Recipe recipe;
  for (; stage.knobs.variant < kColours; ++stage.knobs.variant)
    recipe.push_back({.middle = {stage}});
  return recipe;
}

MaybeRecipe star(const Job& job, Order needed) {
  constexpr int kRadix = 8;
  Stage stage = across_all(job, kStarAllreduce);
  if (needed == Order::any) stage.knobs.radix = kRadix;
  return Recipe{{.middle = {stage}}};
}

MaybeRecipe mesh_trees(const Job& job, Order needed) {
  if (!job.grid.has_links() || !job.grid.is_two_dimensional()) return {};
  return pipelined<kMeshTreeBcast, 2>(job, needed);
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
