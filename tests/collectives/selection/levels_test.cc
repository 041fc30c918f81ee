// Nodes with sockets and caches, and what short calls send across each level.

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <set>

#include "icc/collectives/lowering/planner.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

using enum Collective;

const Policy kShared{.machine = {.through_slots = true}};

// As launchers often bind them, the ranks go to the sockets by turns.
Topology cluster(int nodes, int sockets, int caches, int cores) {
  const int each = sockets * caches * cores;
  Topology topology(Network::nodes, nodes, each);
  std::vector<Locality> localities;
  for (const int rank : all_ranks(topology.ranks()))
    localities.push_back({rank % each % sockets, rank % each / sockets / cores});
  topology.set_localities(localities);
  return topology;
}

struct Crossings {
  int nodes = 0;
  int sockets = 0;
  int caches = 0;
};

Crossings messages_of(const Topology& topology, const Shape& shape,
                      const Policy& policy = kShared) {
  const Grid grid(topology, all_ranks(topology.ranks()));
  const Candidate chosen = choose(shape, grid, policy).winner;
  Crossings crossings;
  for (const int rank : all_ranks(grid.size())) {
    for (const Lane& lane : make_plan(chosen, shape, grid, rank, kChunkBytes).schedule.lanes) {
      for (const Step& step : lane.steps) {
        if (step.action != Action::send) continue;
        const Locality from = topology.localities()[rank];
        const Locality to = topology.localities()[step.peer];
        if (topology.node_of(rank) != topology.node_of(step.peer)) {
          ++crossings.nodes;
        } else if (from != to) {
          ++(from.socket != to.socket ? crossings.sockets : crossings.caches);
        }
      }
    }
  }
  return crossings;
}

TEST(Levels, AShortAllreduceOrBarrierHasOneSenderOnEachNode) {
  Policy oversubscribed = kShared;
  oversubscribed.machine.oversubscribed = true;
  for (const int nodes : {2, 3, 5, 9, 16, 27}) {
    for (const Topology& topology :
         {cluster(nodes, 1, 1, 1), cluster(nodes, 1, 1, 2), cluster(nodes, 2, 2, 3)}) {
      for (const Shape& shape : {Shape{},
                                 {.collective = allreduce, .bytes = 8},
                                 {.collective = allreduce, .bytes = kDefaultThreshold}}) {
        for (const Policy& policy : {kShared, oversubscribed}) {
          EXPECT_LE(messages_of(topology, shape, policy).nodes, nodes * std::bit_width(nodes - 1U));
        }
      }
    }
  }
}

TEST(Levels, AShortCallEntersEachSocketAndCacheOnce) {
  const Topology node = cluster(1, 2, 8, 8);
  for (const Collective collective : {barrier, allreduce, bcast, reduce}) {
    const int ways = has_root(collective) ? 1 : 2;
    const Crossings crossings = messages_of(node, {.collective = collective,
                                                   .root = has_root(collective) ? 77 : 0,
                                                   .bytes = collective == barrier ? 0 : 8});
    EXPECT_EQ(crossings.sockets, ways) << name_of(collective);
    EXPECT_EQ(crossings.caches, ways * 2 * 7) << name_of(collective);
  }
}

TEST(Levels, ARingRunsThroughOneSocketAfterAnother) {
  const Policy ring{.rules = {{.algorithm = "bucket"}}};
  EXPECT_EQ(messages_of(cluster(1, 2, 2, 4), {.collective = allgather, .bytes = 8}, ring).sockets,
            2 * 15);
}

TEST(Levels, CachesThatDivideNothingAreNone) {
  EXPECT_FALSE(Grid(cluster(2, 1, 1, 6), all_ranks(12)).has_levels());
  EXPECT_FALSE(Grid(cluster(2, 1, 6, 1), all_ranks(12)).has_levels());
  EXPECT_FALSE(Grid(cluster(1, 2, 1, 4), {0, 2, 4}).has_levels());
  EXPECT_TRUE(Grid(cluster(1, 2, 1, 4), {0, 2, 5}).has_levels());
}

TEST(Levels, TheModelKnowsTheMessageRateAndTheSockets) {
  const auto seconds = [](const Topology& topology, const Machine& machine) {
    return choose({.collective = allreduce, .bytes = 8}, Grid(topology, all_ranks(128)),
                  {.machine = machine, .rules = {{.algorithm = "doubling"}}})
        .winner.seconds;
  };
  // In one round 64 messages leave each node.
  const Topology two_nodes = cluster(2, 1, 1, 64);
  EXPECT_NEAR(seconds(two_nodes, {.message_rate = 1e6}) - seconds(two_nodes, {.message_rate = 2e6}),
              32e-6, 1e-9);
  const Topology two_sockets = cluster(1, 2, 1, 64);
  EXPECT_NEAR(
      seconds(two_sockets, {.socket_delay = 3e-6}) - seconds(two_sockets, {.socket_delay = 0}),
      3e-6, 1e-9);
}

TEST(Levels, EveryAlgorithmIsProvedOnRandomBindingsAndSubsets) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    std::vector<int> node_of_rank(3 + below(30));
    std::vector<Locality> localities;
    for (int& node : node_of_rank) {
      node = below(1 + seed % 4);
      localities.push_back({below(1 + seed % 3), below(3)});
    }
    Topology topology = seed % 8 == 3 ? Topology::placed(Network::mesh, {2, 2}, node_of_rank)
                                      : Topology::of_nodes(node_of_rank);
    topology.set_localities(localities);
    std::vector<int> members = all_ranks(topology.ranks());
    std::ranges::shuffle(members, random);
    members.resize(members.size() - below(members.size() / 2));
    const Grid grid(topology, members);
    for (const Collective collective :
         {barrier, bcast, reduce, allreduce, allgather, reduce_scatter_block, gather, alltoall}) {
      const int count = has_one_vector(collective) ? 2 * grid.size() + 3 : 3;
      const Calls calls({collective, grid.size(), count, below(grid.size()), below(2) == 0});
      std::set<std::string> proved;
      for (const std::int64_t bytes : {8, 8 << 10, 2 << 20}) {
        const Shape priced{.collective = collective, .bytes = collective == barrier ? 0 : bytes};
        for (const Candidate& candidate : candidates(priced, grid, kShared)) {
          const std::string recipe = describe(candidate.recipe, collective);
          if (!proved.insert(recipe).second) continue;
          EXPECT_NO_THROW(prove(calls, grid, candidate)) << recipe;
        }
      }
    }
  }
}

}  // namespace
}  // namespace icc::core
