// What the algorithms for a mesh or torus do with its links.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "icc/collectives/lowering/planner.h"
#include "icc/schedule/binding.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

using enum Collective;
using Traffic = std::map<std::pair<int, int>, std::int64_t>;  // Bytes from one node to another.

Traffic traffic_of(const Topology& topology, const Shape& shape, const Policy& policy = {}) {
  const Grid grid(topology, all_ranks(topology.ranks()));
  const Candidate chosen = choose(shape, grid, policy).winner;
  Traffic traffic;
  for (int rank = 0; rank < grid.size(); ++rank) {
    for (const Schedule& chunk :
         bind_chunks(make_plan(chosen, shape, grid, rank, kChunkBytes), shape)) {
      for (const Lane& lane : chunk.lanes) {
        for (const Step& step : lane.steps) {
          if (step.action == Action::send)
            traffic[{topology.node_of(rank), topology.node_of(step.peer)}] += step.length;
        }
      }
    }
  }
  return traffic;
}

int hops_between(const Topology& topology, int from, int to) {
  int hops = 0;
  for (int axis = 0; axis < std::ssize(topology.axes()); ++axis) {
    const MachineAxis& side = topology.axes()[axis];
    const int apart = std::abs(topology.coordinate(from, axis) - topology.coordinate(to, axis));
    hops += side.medium == Medium::ring ? std::min(apart, side.length - apart) : apart;
  }
  return hops;
}

TEST(Axes, ALongBcastHasATreeForEachLinkOfTheRootAndNoLinkIsInTwo) {
  const Policy trees{.rules = {{.algorithm = "mesh_trees"}}};
  for (const std::vector<int>& sides : {std::vector{7}, {8, 8}, {3, 4, 5}, {3, 3, 4, 3}}) {
    for (const Network network : {Network::mesh, Network::torus}) {
      const Topology topology(network, sides);
      const std::int64_t count = std::ssize(sides) * (network == Network::torus ? 2 : 1);
      if (count == 1) continue;
      const std::int64_t share = 64 << 20;
      const Traffic traffic =
          traffic_of(topology, {.collective = bcast, .root = 5, .bytes = count * share}, trees);
      EXPECT_EQ(std::ssize(traffic), count * (topology.ranks() - 1));
      for (const auto& [link, bytes] : traffic) {
        EXPECT_EQ(hops_between(topology, link.first, link.second), 1);
        EXPECT_EQ(bytes, share);
      }
    }
  }
}

TEST(Axes, ALongAllToAllLoadsAllLinksOfATorusAlike) {
  const Topology torus(Network::torus, 8, 8);
  const std::int64_t block = 64 << 10;
  const Traffic traffic = traffic_of(torus, {.collective = alltoall, .bytes = block});
  EXPECT_EQ(traffic.size(), 4U * 64);
  // The 64 * 64 blocks go 4 hops on average.
  for (const auto& [link, bytes] : traffic) EXPECT_EQ(bytes, 64 * block);
}

TEST(Axes, ShuffledRanksLoadTheNetworkAsOrderedOnesDo) {
  const std::vector sides{3, 4, 4};
  const Topology ordered(Network::torus, sides);
  std::vector<int> node_of_rank = all_ranks(ordered.ranks());
  std::shuffle(node_of_rank.begin() + 1, node_of_rank.end(), std::mt19937(1));
  const Topology shuffled = Topology::placed(Network::torus, sides, node_of_rank);
  for (const Collective collective : {bcast, reduce, allreduce, allgather, scatter, alltoall}) {
    for (const std::int64_t bytes : {8, 1 << 10, 48 << 10}) {
      const Shape shape{.collective = collective, .bytes = bytes};
      EXPECT_EQ(traffic_of(shuffled, shape), traffic_of(ordered, shape))
          << name_of(collective) << bytes;
    }
  }
}

TEST(Axes, AGroupKeepsTheBoxThatItFills) {
  const Topology torus(Network::torus, std::vector{3, 3, 3}, 2);
  const Grid box(torus, {0, 1, 18, 19, 36, 37, 2, 3, 20, 21, 38, 39});
  EXPECT_EQ(box.linked_axes(), (std::vector{Axis::column, static_cast<Axis>(3)}));
  EXPECT_FALSE(box.wraps(Axis::column));
  EXPECT_TRUE(box.wraps(static_cast<Axis>(3)));
  const Grid ragged(torus, {0, 1, 2, 3, 6, 7});
  EXPECT_TRUE(ragged.spans_nodes());
  EXPECT_FALSE(ragged.has_links());
}

}  // namespace
}  // namespace icc::core
