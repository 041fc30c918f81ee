// Groups on nodes of any sizes, with their ranks in any places.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "icc/collectives/lowering/planner.h"
#include "icc/schedule/binding.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

using enum Collective;
using Labels = std::vector<int>;  // Each rank's node.

Labels in_blocks(const std::vector<int>& sizes) {
  Labels labels;
  for (int node = 0; node < std::ssize(sizes); ++node)
    labels.insert(labels.end(), sizes[node], node);
  return labels;
}

Labels round_robin(const std::vector<int>& sizes) {
  Labels labels;
  for (int turn = 0; turn < std::ranges::max(sizes); ++turn) {
    for (int node = 0; node < std::ssize(sizes); ++node) {
      if (turn < sizes[node]) labels.push_back(node);
    }
  }
  return labels;
}

Labels shuffled(const std::vector<int>& sizes) {
  Labels labels = in_blocks(sizes);
  std::ranges::shuffle(labels, std::mt19937(labels.size()));
  return labels;
}

constexpr std::array kPlacements = {in_blocks, round_robin, shuffled};

Shape shape_of(Collective collective, std::int64_t bytes, int ranks, int root = 0) {
  return {.collective = collective,
          .root = has_root(collective) ? root : 0,
          .bytes = has_one_vector(collective) ? bytes : bytes / ranks};
}

std::int64_t bytes_between_nodes(const Shape& shape, const Labels& labels,
                                 const Policy& policy = {}) {
  const Grid grid(Topology::of_nodes(labels), all_ranks(static_cast<int>(labels.size())));
  const Candidate chosen = choose(shape, grid, policy).winner;
  std::int64_t total = 0;
  for (int rank = 0; rank < grid.size(); ++rank) {
    for (const Schedule& schedule :
         bind_chunks(make_plan(chosen, shape, grid, rank, kChunkBytes), shape)) {
      for (const Lane& lane : schedule.lanes) {
        for (const Step& step : lane.steps) {
          const bool leaves = step.action == Action::send && labels[step.peer] != labels[rank];
          if (leaves) total += step.length;
        }
      }
    }
  }
  return total;
}

TEST(Nodes, AColumnCountsOnlyTheGroupsMembers) {
  const Grid grid({Network::nodes, 2, 4}, {0, 6, 1, 7});
  EXPECT_FALSE(grid.has_extra_ranks());
  EXPECT_EQ(grid.line(2, grid.whole(Axis::column)).next(), 3);
}

TEST(Nodes, ExtraRanksAreSharedOutAmongTheLeaders) {
  const Grid grid(Topology::of_nodes({0, 1, 0, 1, 0, 0, 0}), all_ranks(7));
  std::vector<int> leaders(grid.size());
  for (int rank = 0; rank < grid.size(); ++rank) {
    leaders[rank] = grid.line(rank, grid.whole(Axis::subgroup))[0];
  }
  EXPECT_EQ(leaders, (std::vector{0, 1, 2, 3, 0, 2, 0}));
  EXPECT_EQ(grid.length(Axis::subgroup), 3);
}

// The recipes that the cost model finds for several lengths, each proved on a short vector.
void prove_recipes(const Grid& grid, Collective collective, std::mt19937& random) {
  const int ranks = grid.size();
  Scenario scenario{collective, ranks, has_one_vector(collective) ? 2 * ranks + 3 : 3};
  scenario.root = static_cast<int>(random() % ranks);
  scenario.seed = random();
  scenario.in_place = random() % 2 == 0;
  const Calls calls(scenario);
  const Collective priced =
      collective == reduce_scatter ? reduce_scatter_block : family_of(collective);
  std::set<std::string> proved;
  for (const std::int64_t bytes : {256, 32 << 10, 2 << 20}) {
    for (const Candidate& candidate : candidates(shape_of(priced, bytes, ranks), grid, {})) {
      const std::string recipe = describe(candidate.recipe, collective);
      if (!proved.insert(recipe).second) continue;
      EXPECT_NO_THROW(prove(calls, grid, candidate, random() % 4 == 0 ? 200 : kChunkBytes))
          << describe(scenario) << ": " << recipe;
    }
  }
}

TEST(Nodes, EveryAlgorithmIsProvedOnRandomNodesPlacementsAndSubsets) {
  for (unsigned seed = 0; seed < 90; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int> sizes(2 + random() % 8);
    const int smallest = 1 + static_cast<int>(random() % 4);
    for (int& size : sizes) size = smallest + static_cast<int>(random() % (1 + seed % 7));
    const Labels labels = kPlacements[seed % 3](sizes);
    std::vector<int> members = all_ranks(static_cast<int>(labels.size()));
    if (seed % 2 == 1) {
      std::ranges::shuffle(members, random);
      members.resize(members.size() - random() % (members.size() / 2));
    }
    const Grid grid(Topology::of_nodes(labels), members);
    for (const Collective collective :
         {bcast, reduce, allreduce, allgather, allgatherv, reduce_scatter, gather, alltoall}) {
      prove_recipes(grid, collective, random);
    }
  }
}

// Expects that long vectors cross between nodes at most `crossings` times, or twice that in an
// allreduce. No fewer than one for each node but one can be right.
void expect_crossings(const std::vector<int>& sizes, const Policy& policy, std::int64_t crossings) {
  for (const auto place : kPlacements) {
    const Labels labels = place(sizes);
    const int ranks = static_cast<int>(labels.size());
    const std::int64_t bytes = std::int64_t{4 << 20} / ranks * ranks;
    for (const Collective collective :
         {bcast, reduce, allreduce, allgather, reduce_scatter_block}) {
      SCOPED_TRACE(std::string(name_of(collective)) + " on " + testing::PrintToString(labels));
      const std::int64_t sent =
          bytes_between_nodes(shape_of(collective, bytes, ranks, ranks - 1), labels, policy);
      const std::int64_t once = collective == allreduce ? 2 * bytes : bytes;
      EXPECT_GE(sent, (std::ssize(sizes) - 1) * once);
      EXPECT_LE(sent, crossings * once);
    }
  }
}

const std::vector<std::vector<int>> kClusters = {std::vector<int>(16, 8),
                                                 std::vector<int>(5, 6),
                                                 {4, 4},
                                                 {8, 8, 8, 5},
                                                 {3, 7, 4, 6, 5, 4},
                                                 {6, 1, 6}};

TEST(Nodes, TheHybridSendsTheLeastPossibleBetweenNodes) {
  const Policy hybrid{.rules = {{.algorithm = "hybrid"}}};
  for (const auto& sizes : kClusters) expect_crossings(sizes, hybrid, std::ssize(sizes) - 1);
  expect_crossings({2, 9}, hybrid, 1);
}

// A ring through all ranks can be quicker, although it comes back to the node where it began.
TEST(Nodes, TheChoiceSendsNoMoreBetweenNodesThanARingOfThem) {
  for (const auto& sizes : kClusters) expect_crossings(sizes, {}, std::ssize(sizes));
}

TEST(Nodes, AShortTreeEntersEachNodeOnce) {
  for (const auto place : kPlacements) {
    for (const Collective collective : {bcast, reduce}) {
      EXPECT_EQ(bytes_between_nodes(shape_of(collective, 64, 18, 17), place({3, 7, 4, 4})), 3 * 64);
    }
  }
}

}  // namespace
}  // namespace icc::core
