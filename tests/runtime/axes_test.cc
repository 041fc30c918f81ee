// Runs calls on machines of three axes, of nodes on links, and of placed ranks.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "icc/base/failure.h"
#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

void expect_right_results(World& world, std::int64_t count) {
  unsigned seed = 0;
  for (const Collective collective : all_collectives()) {
    for (const bool in_place : {false, true}) {
      const int root = static_cast<int>(++seed % world.size());
      const Scenario scenario{collective, world.size(), count, root, in_place, true, 8, seed};
      EXPECT_EQ(run_and_compare(world.communicator(), scenario), "");
    }
  }
}

std::unique_ptr<World> placed_world(const std::string& topology, const std::string& text) {
  const std::string path = testing::TempDir() + "/placement." + std::to_string(getpid());
  std::ofstream(path) << text;
  return world_with({{"ICC_TOPOLOGY", topology}, {"ICC_PLACEMENT", path}});
}

TEST(Axes, EachAlgorithmForAGridGivesTheRightResult) {
  for (const char* topology : {"torus:2x2x2", "mesh:2x2/2", "torus:4/2"}) {
    for (const char* name : {"auto", "multicolour", "bidirectional", "mesh_trees", "row_column"}) {
      SCOPED_TRACE(std::string(name) + " on " + topology);
      expect_right_results(*world_with({{"ICC_TOPOLOGY", topology}, {"ICC_ALGORITHM", name}}),
                           1500);
    }
  }
}

TEST(Axes, TheLanesOfSixSidesFitTheFewestTags) {
  const auto world = world_with({{"ICC_TOPOLOGY", "torus:1x1x1x2x2x2"},
                                 {"ICC_ALGORITHM", "multicolour"},
                                 {"ICC_TAG_LIMIT", "32767"}});
  expect_right_results(*world, 67);
}

TEST(Axes, ThePointsAreNodesIfTheSidesMultiplyToTheirNumber) {
  const auto world = world_with({{"ICC_TOPOLOGY", "mesh:1x1"}});
  EXPECT_EQ(world->topology().axes().front().length, test::world_size());
}

TEST(Axes, SocketsAndCachesThatASettingDescribes) {
  for (const auto& [machine, node] :
       {std::pair{"auto", "2x2x2"}, {"auto", "3x1"}, {"mesh:2/4", "2x1"}}) {
    SCOPED_TRACE(node);
    const auto world = world_with({{"ICC_TOPOLOGY", machine}, {"ICC_NODE_TOPOLOGY", node}});
    EXPECT_EQ(sum_over(world->communicator(), 2), 2 * world->size());
    EXPECT_EQ(world->communicator().last_algorithm(), "hierarchical");
    for (const int count : {3, 20000}) expect_right_results(*world, count);
  }
}

TEST(Axes, PlacedRanksOnUnevenNodes) {
  const auto world = placed_world("mesh:2x2", "1 1\n0 0\n1 0\n0 0\n0 1\n1 1\n0 0\n0 1\n");
  EXPECT_EQ(world->topology().node_of(5), 3);
  for (const int count : {3, 20000}) expect_right_results(*world, count);
}

TEST(Axes, AHostIsFoundByItsName) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  const auto world = placed_world("torus:2x3", "other 0 0\n" + std::string(name.data()) + " 1 2\n");
  EXPECT_EQ(world->topology().node_of(7), 5);
  EXPECT_THAT([] { placed_world("torus:2x3", "other 0 0\n"); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("does not place host")));
}

}  // namespace
}  // namespace icc::core
