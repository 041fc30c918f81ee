// The checker proves every algorithm of the catalogue.

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <random>
#include <set>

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

// The recipes that the cost model finds for several lengths, each proved on a short vector.
void prove_grid_algorithms(const Topology& topology, const std::vector<int>& members,
                           unsigned seed) {
  using enum Collective;
  const Grid grid(topology, members);
  const int ranks = grid.size();
  const std::set<std::string_view> names = {"mesh_trees",    "hybrid", "folded",    "multicolour",
                                            "bidirectional", "swing",  "row_column"};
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
    const Calls calls(scenario);
    std::set<std::string> proved;
    std::vector<std::int64_t> lengths{8 << 10, 128 << 10, 2 << 20};
    if (ranks > 36) lengths = {lengths[random() % lengths.size()]};
    for (const std::int64_t bytes : lengths) {
      const Shape priced{.collective = collective,
                         .bytes = has_one_vector(collective) ? bytes : bytes / ranks};
      for (const Candidate& candidate : candidates(priced, grid, {})) {
        if (names.contains(candidate.algorithm->name) &&
            proved.insert(describe(candidate.recipe, collective)).second) {
          expect_proof(scenario, calls, grid, candidate);
        }
      }
    }
    EXPECT_TRUE(!grid.is_two_dimensional() || grid.has_extra_ranks() || !proved.empty());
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

TEST(Proof, TreesOfEveryRadix) {
  for (int ranks = 2; ranks <= 70; ++ranks) {
    for (int radix = 3; radix <= 8; ++radix) {
      for (const Collective collective : {Collective::bcast, Collective::reduce}) {
        const Scenario scenario{collective, ranks, 2, ranks * radix / 9, false, false};
        const Calls calls(scenario);
        Candidate tree = choose(calls.shapes()[0], line_of(ranks), {}).winner;
        tree.recipe[0].middle.at(0).knobs.radix = radix;
        expect_proof(scenario, calls, line_of(ranks), tree);
      }
    }
  }
}

TEST(Proof, RankOrderAlgorithmsShareOneBracketing) {
  using enum Collective;
  for (int ranks = 2; ranks <= 40; ++ranks) {
    std::set<std::string> brackets;
    for (const Collective collective : {reduce, allreduce, reduce_scatter_block}) {
      const Calls calls(
          {collective, ranks, has_one_vector(collective) ? 2 * ranks : 1, ranks / 3, false, false});
      for (const Candidate& candidate : candidates(calls.shapes()[0], line_of(ranks), {})) {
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
