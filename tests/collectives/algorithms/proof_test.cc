// The checker proves every building block of the registry, alone and in hybrids.

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <random>
#include <set>

#include "icc/collectives/algorithms/registry.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

// The slow suite sets this. The default one samples the larger sizes.
bool proves_every_size() { return std::getenv("EVERY_SIZE") != nullptr; }

Grid line_of(int ranks) { return {Topology::flat(ranks), all_ranks(ranks)}; }

void expect_proof(const Scenario& scenario, const Calls& calls, const Grid& grid,
                  const Candidate& candidate, std::int64_t chunk_bytes = kChunkBytes) {
  EXPECT_NO_THROW(prove(calls, grid, candidate, chunk_bytes))
      << describe(scenario) << ": " << describe(candidate.recipe, scenario.collective);
}

void prove_all_algorithms(const Scenario& scenario, std::int64_t chunk_bytes = kChunkBytes) {
  const Calls calls(scenario);
  const Grid grid = line_of(scenario.ranks);
  const std::vector<Candidate> all = candidates(calls.shapes()[0], grid, {});
  ASSERT_FALSE(all.empty()) << describe(scenario);
  for (const Candidate& candidate : all)
    expect_proof(scenario, calls, grid, candidate, chunk_bytes);
}

TEST(Proof, FewRanksWithEveryRootLengthAndForm) {
  for (int ranks = 1; ranks <= 9; ++ranks) {
    for (const Collective collective : all_collectives()) {
      for (int root = 0; root < (has_root(collective) ? ranks : 1); ++root) {
        for (const int count : {0, 1, ranks - 1, ranks, 2 * ranks + 1}) {
          for (int form = 0; form < (reduces(collective) ? 4 : 2); ++form) {
            const Scenario scenario{
                collective,    ranks,    count, root,
                form % 2 == 1, form < 2, 8,     static_cast<unsigned>(count + form)};
            prove_all_algorithms(scenario);
            if (count > ranks) prove_all_algorithms(scenario, 40);
          }
        }
      }
    }
  }
}

TEST(Proof, BlocksInOrderOrAtRegularIntervals) {
  using enum Arrangement;
  for (const Collective collective : all_collectives()) {
    if (!has_uneven_blocks(collective)) continue;
    for (const Arrangement arrangement : {packed, equal_and_packed, equal_with_gaps}) {
      for (const int ranks : {2, 3, 16, 24}) {
        for (const bool in_place : {false, true}) {
          const Scenario scenario{collective, ranks, 3, 1, in_place, true, 8, 5, arrangement};
          prove_all_algorithms(scenario);
          prove_all_algorithms(scenario, 16 * ranks);
        }
      }
    }
  }
}

class ManyRanks : public testing::TestWithParam<Collective> {};

TEST_P(ManyRanks, UpTo130And512) {
  const Collective collective = GetParam();
  std::mt19937 random(7);
  std::vector<int> sizes = all_ranks(131);
  sizes.front() = 512;
  if (!proves_every_size()) {
    const std::set<int> sample{63, 64, 65, 97, 127, 128, 130, 512};
    std::erase_if(sizes, [&](int ranks) { return ranks > 40 && !sample.contains(ranks); });
  }
  for (const int ranks : sizes) {
    Scenario scenario{collective, ranks, has_one_vector(collective) ? ranks + 3 : 1};
    scenario.root = static_cast<int>(random() % ranks);
    scenario.in_place = random() % 2 == 1;
    scenario.seed = ranks;
    prove_all_algorithms(scenario);
    scenario.commutative = false;
    if (reduces(collective)) prove_all_algorithms(scenario);
  }
}

INSTANTIATE_TEST_SUITE_P(Proof, ManyRanks, testing::ValuesIn(all_collectives()),
                         [](const auto& each) { return std::string(name_of(each.param)); });

// Any other recipe writes the same scripts as on a line.
bool looks_at_grid(const Candidate& candidate) {
  const BuildingBlock* block = candidate.algorithm->block;
  const std::vector<Stage>& middle = candidate.recipe[0].middle;
  return block == nullptr || block->fits != nullptr || block->alone == Alone::along_axes ||
         (!middle.empty() && middle[0].dimension.axis < Axis::all);
}

// The recipes that the cost model finds for several lengths, each proved on a short vector.
void prove_grid_algorithms(const Topology& topology, const std::vector<int>& members,
                           unsigned seed) {
  using enum Collective;
  const Grid grid(topology, members);
  const int ranks = grid.size();

  std::mt19937 random(seed);
  for (const Collective collective :
       {bcast, reduce, allreduce, allgather, reduce_scatter_block, gather, scatter, alltoall}) {
    const bool is_uneven = random() % 2 == 0;
    Scenario scenario{collective, ranks, has_one_vector(collective) ? 4 * ranks + 3 : 5};
    if (is_uneven && collective == allgather) scenario.collective = allgatherv;
    if (is_uneven && collective == reduce_scatter_block) scenario.collective = reduce_scatter;
    if (collective == alltoall) scenario.count = 1;
    scenario.root = static_cast<int>(random() % ranks);
    scenario.in_place = random() % 2 == 0;
    scenario.seed = seed;
    scenario.arrangement = static_cast<Arrangement>(seed % 4);
    const Calls calls(scenario);
    std::set<std::string> proved;
    std::vector<std::int64_t> lengths{8 << 10, 128 << 10, 2 << 20};
    if (ranks > 36) lengths = {lengths[random() % lengths.size()]};
    for (const std::int64_t bytes : lengths) {
      const Shape priced{.collective = collective,
                         .bytes = has_one_vector(collective) ? bytes : bytes / ranks};
      for (const Candidate& candidate : candidates(priced, grid, {})) {
        if ((ranks <= 16 || looks_at_grid(candidate)) &&
            proved.insert(describe(candidate.recipe, collective)).second) {
          expect_proof(scenario, calls, grid, candidate);
        }
      }
    }
    EXPECT_TRUE(!grid.has_several_axes() || grid.has_extra_ranks() || !proved.empty());
  }
}

class Grids : public testing::TestWithParam<int> {};

TEST_P(Grids, UpTo12By12) {
  const int rows = GetParam();
  for (int columns = 1; columns <= 12; ++columns) {
    const bool is_sampled = rows * columns <= 36 || rows + columns == 17 || rows * columns == 144;
    if (!is_sampled && !proves_every_size()) continue;
    for (const Network network : {Network::mesh, Network::torus}) {
      SCOPED_TRACE(std::to_string(rows) + "x" + std::to_string(columns));
      prove_grid_algorithms({network, rows, columns}, all_ranks(rows * columns),
                            rows * 12 + columns);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Proof, Grids, testing::Range(1, 13));

TEST(Proof, Mesh16By32) { prove_grid_algorithms({Network::mesh, 16, 32}, all_ranks(512), 1); }
TEST(Proof, Torus16By32) { prove_grid_algorithms({Network::torus, 16, 32}, all_ranks(512), 2); }

TEST(Proof, UpToSixSidesAndNodesOnThem) {
  const std::vector<std::vector<int>> shapes = {
      {5}, {3, 4}, {3, 3, 3}, {4, 1, 3}, {2, 3, 4}, {4, 4, 4}, {3, 2, 3, 3}, {2, 2, 2, 2, 2, 2}};
  unsigned seed = 0;
  for (const std::vector<int>& sides : shapes) {
    for (const Network network : {Network::mesh, Network::torus}) {
      for (const int ranks_per_node : {1, 2, 3}) {
        const Topology topology(network, sides, ranks_per_node);
        if (topology.ranks() > (proves_every_size() ? 200 : 64)) continue;
        SCOPED_TRACE(testing::PrintToString(sides) + "/" + std::to_string(ranks_per_node));
        prove_grid_algorithms(topology, all_ranks(topology.ranks()), ++seed);
      }
    }
  }
}

TEST(Proof, PlacedRanksAndPartsOfAMachineOfThreeSides) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int> node_of_rank;
    for (int node = 0; node < 18; ++node) {
      const bool is_left_out = (seed % 5 == 1 && node % 3 == 1) || (seed % 5 == 2 && node == 7);
      if (!is_left_out)
        node_of_rank.insert(node_of_rank.end(), 1 + seed % 3 / 2 + random() % (1 + seed % 4 / 2),
                            node);
    }
    std::ranges::shuffle(node_of_rank, random);
    const Topology topology =
        Topology::placed(seed % 2 == 0 ? Network::mesh : Network::torus, {2, 3, 3}, node_of_rank);
    prove_grid_algorithms(topology, all_ranks(topology.ranks()), seed);
  }
}

// Whatever the cost model would choose.
TEST(Proof, EachNumberOfLanesInAnAllToAll) {
  for (const Topology& topology : {Topology(Network::torus, std::vector{4, 3, 6}),
                                   Topology(Network::torus, std::vector{4, 4}, 2)}) {
    const Grid grid(topology, all_ranks(topology.ranks()));
    for (const BuildingBlock* block : registry()) {
      if (block->kind != Collective::alltoall) continue;
      LaneRecipe lane;
      for (const Axis axis : grid.long_axes()) {
        const bool fits = block->can_run_on({{}, grid, grid.whole(axis), false, {}});
        lane.middle.push_back(
            {fits ? block : *std::ranges::find_if(registry(), &BuildingBlock::swaps),
             grid.whole(axis)});
      }
      for (Recipe recipe{lane}; recipe.size() <= 3; recipe.push_back(lane)) {
        const Scenario scenario{Collective::alltoall, grid.size(), 1, 0, recipe.size() != 2};
        expect_proof(scenario, Calls(scenario), grid, {&catalogue()[0], recipe, 0});
        std::rotate(lane.middle.begin(), lane.middle.begin() + 1, lane.middle.end());
      }
    }
  }
}

TEST(Proof, ShuffledAndRaggedPartsOfAMachine) {
  std::mt19937 random(3);
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Network network = std::array{Network::mesh, Network::torus, Network::nodes}[seed % 3];
    const unsigned rows = random() | 1;
    const unsigned columns = random() | 1;
    std::vector<int> members = all_ranks(32);
    std::erase_if(members, [&](int rank) {
      const bool is_hole = seed % 2 == 1 && rank > 0 && random() % 4 == 0;
      return is_hole || (rows >> rank / 8 & columns >> rank % 8 & 1) == 0;
    });
    std::ranges::shuffle(members, random);
    prove_grid_algorithms({network, 4, 8}, members, seed);
  }
}

TEST(Proof, EveryRadixAndSegmentThatIsForced) {
  for (const Algorithm& algorithm : catalogue()) {
    if (!algorithm.has_radix() && !algorithm.has_segments()) continue;
    for (int ranks = 2; ranks <= 70; ++ranks) {
      for (const int knob : {2, 3, 4, 5, 6, 7, 8, 64}) {
        const Policy policy{
            .rules = {
                {.algorithm = std::string(algorithm.name), .radix = knob, .segment = 4L * knob}}};
        for (const Collective collective : algorithm.families) {
          const Scenario scenario{collective,
                                  ranks,
                                  2,
                                  ranks * knob / 9 % ranks,
                                  knob % 2 == 0,
                                  algorithm.keeps == Order::any};
          const Calls calls(scenario);
          const Choice choice = choose(calls.shapes()[0], line_of(ranks), policy);
          if (algorithm.block->fits == nullptr) {
            ASSERT_EQ(choice.warning, "");
          }
          expect_proof(scenario, calls, line_of(ranks), choice.winner);
        }
      }
    }
  }
}

// Two lanes that run `block` along one axis each, and its partner in a hybrid along the other.
Recipe hybrid_around(const BuildingBlock& block, const Grid& grid, Collective collective) {
  using enum Collective;
  const auto any = [](Collective kind) {
    return *std::ranges::find_if(registry(), [&](const BuildingBlock* each) {
      return each->kind == kind && each->fits == nullptr;
    });
  };
  const Knobs knobs{block.has_radix() ? 3 : 2, block.is_pipeline ? 16 : 0};
  Recipe recipe;
  for (const auto& [along, across] :
       {std::pair{Axis::row, Axis::column}, {Axis::column, Axis::row}}) {
    const Stage own{&block, grid.whole(along), knobs};
    if (!block.can_run_on({{}, grid, own.dimension, false, {}})) continue;
    const Stage cut{any(allgather), grid.whole(across)};
    if (block.kind == alltoall) return {{.middle = {own, {&block, cut.dimension, knobs}}}};
    if (block.kind == scatter) return {{.scatters = {own, {any(scatter), cut.dimension}}}};
    LaneRecipe& lane = recipe.emplace_back(LaneRecipe{.cuts = {cut}});
    (block.kind == allgather ? lane.cuts : lane.middle).push_back(own);
    for (const Stage& stage : lane.cuts) {
      if (has_root(collective)) lane.scatters.push_back({any(scatter), stage.dimension});
    }
  }
  return recipe;
}

TEST(Proof, EveryBuildingBlockInAHybridWhateverItsPrice) {
  using enum Collective;
  for (const BuildingBlock* block : registry()) {
    if (block->kind == barrier || block->kind == scan) continue;  // These have no hybrids.
    std::vector<Collective> collectives{block->kind};
    if (block->kind == bcast) collectives.push_back(reduce);
    if (block->kind == scatter) collectives.push_back(gather);
    if (block->kind == allgather)
      collectives = {allgatherv, reduce_scatter, allreduce, bcast, reduce};
    for (const Topology& topology : {Topology(Network::mesh, 5, 7), {Network::torus, 4, 8}}) {
      const int ranks = topology.ranks();
      const Grid grid(topology, all_ranks(ranks));
      for (const Collective collective : collectives) {
        const Scenario scenario{collective, ranks, has_one_vector(collective) ? 75 : 3, 9};
        const Candidate hybrid{&catalogue()[0], hybrid_around(*block, grid, collective), 0};
        if (!hybrid.recipe.empty()) expect_proof(scenario, Calls(scenario), grid, hybrid);
      }
    }
  }
}

TEST(Proof, FixedOrderAlgorithmsShareOneBracketing) {
  using enum Collective;
  for (int ranks = 2; ranks <= 40; ++ranks) {
    std::set<std::string> brackets;
    for (const Collective collective : {reduce, allreduce, reduce_scatter_block}) {
      const Calls calls(
          {collective, ranks, has_one_vector(collective) ? 2 * ranks : 1, ranks / 3, false, false});
      for (const Candidate& candidate : candidates(calls.shapes()[0], line_of(ranks), {})) {
        if (candidate.algorithm->keeps != Order::fixed) continue;
        brackets.insert(prove(calls, line_of(ranks), candidate).brackets);
      }
    }
    ASSERT_EQ(brackets.size(), 1U) << ranks;
    if (ranks == 5) {
      EXPECT_EQ(*brackets.begin(), "(((0 1) 2) (3 4))");
    }
  }
}

TEST(Proof, ReproducibleSumsDependOnTheRankCountAlone) {
  using enum Collective;
  for (const auto& [rows, columns] : {std::pair{1, 7}, {2, 3}, {3, 4}, {4, 4}, {5, 5}}) {
    const int ranks = rows * columns;
    std::set<std::string> brackets;
    for (const Network network : {Network::mesh, Network::torus, Network::nodes}) {
      const Grid grid({network, rows, columns}, all_ranks(ranks));
      for (const Collective collective : {reduce, allreduce, reduce_scatter}) {
        for (const int count : {2, 300}) {
          const Calls calls({collective, ranks, count, count % ranks});
          for (const Candidate& candidate :
               candidates(calls.shapes()[0], grid, {.reproducible = true})) {
            brackets.insert(prove(calls, grid, candidate).brackets);
          }
        }
      }
    }
    EXPECT_EQ(brackets.size(), 1U) << ranks;
    EXPECT_FALSE(brackets.contains(""));
  }
}

// With elements of 1 GiB, every count, total and displacement outgrows 32 bits.
TEST(Proof, SizesPast32Bits) {
  for (const Collective collective : all_collectives()) {
    const Scenario scenario{collective, 16,     has_one_vector(collective) ? 70 : 5, 3, false,
                            true,       1 << 30};
    const Calls calls(scenario);
    const Grid grid({Network::torus, 4, 4}, all_ranks(16));
    const Policy whole{.chunk_bytes = std::int64_t{1} << 40};
    for (const Candidate& candidate : candidates(calls.shapes()[0], grid, whole)) {
      expect_proof(scenario, calls, grid, candidate, whole.chunk_bytes);
      expect_proof(scenario, calls, grid, candidate);
    }
  }
}

TEST(Proof, VectorsOfAboutOneElementARankTakeFewMessages) {
  for (const int ranks : {127, 128}) {
    for (const Collective collective : {Collective::bcast, Collective::allreduce}) {
      for (const int count : {1, ranks - 1, ranks, ranks + 1}) {
        const Calls calls(
            {.collective = collective, .ranks = ranks, .count = count, .element_size = 4});
        const Candidate chosen = choose(calls.shapes()[0], line_of(ranks), {}).winner;
        EXPECT_LE(prove(calls, line_of(ranks), chosen).most_sends, 2 * std::bit_width(127U));
      }
    }
  }
}

}  // namespace
}  // namespace icc::core
