#include "icc/runtime/settings/placement_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

using testing::HasSubstr;
using Nodes = std::vector<int>;

// Of four ranks, which run on the hosts a, b, c and d.
Nodes nodes_in(const std::string& text, const std::string& machine = "mesh:2x3") {
  const PlacementFile file("f", text, parse_topology(machine));
  const Topology topology =
      file.names_hosts() ? file.of_hosts({"a", "B", "c.site.example", "d"}) : file.of_ranks(4);
  Nodes nodes(topology.ranks());
  for (int rank = 0; rank < topology.ranks(); ++rank) nodes[rank] = topology.node_of(rank);
  return nodes;
}

std::string complaint(const std::string& text, const std::string& machine = "mesh:2x3") {
  try {
    nodes_in(text, machine);
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.code(), Code::setting);
    return failure.what();
  }
  return "none";
}

TEST(PlacementFile, HowItIsWrittenChangesNothing) {
  for (const char* text : {
           "0 1 2\n1 0 0\n2 1 0\n3 0 1\n",
           "3 0 1\n\n  2\t1\t0 # late\n# none\n1 0 0\n0 1 2",
           "\ufeffrank,row,column\r\n0,1,2\r\n1,0,0\r\n2,1,0\r\n3,0,1\r\n,,\r\n",
           "Job 17 on 2 by 3\n\n\"rank\";\"x\";\"y\"\n0;1.0;2.0\n1;0;0\n2;1;0\n3;0;1\n",
           "x y Rank\n1 2 0\n0 0 1\n1 0 2\n0 1 3\n",
           "node_x,node_y,rank_id\n1,2,0\n0,0,1\n1,0,2\n0,1,3\n",
           "x,y,MPI rank\n1,2,0\n0,0,1\n1,0,2\n0,1,3\n",
           "(1,2)\n(0,0)\n(1,0)\n(0,1)\n",
           "0: [2, 3]\n1: [1, 1]\n2: [2, 1]\n3: [1, 2]\n",
           "0 p 1 2\n1 q 0 0\n2 r 1 0\n3 s 0 1\n4 t 0 2\n",
           "host x y\nd 0 1\nd 0 1\nspare 1 1\nA.site.example 1 2\nb 0 0\nc 1 0\n",
           "x|y|host\n---|---|---\n1|2|a\n0|0|b\n1|0|c\n0|1|d\n",
       }) {
    EXPECT_EQ(nodes_in(text), (Nodes{5, 0, 3, 1})) << text;
  }
}

TEST(PlacementFile, RanksAtOnePointShareANode) {
  const Topology topology =
      PlacementFile("f", "0 1\n1 0\n2 1\n3 1\n", parse_topology("torus:2")).of_ranks(4);
  EXPECT_TRUE(topology.has_memory_axis());
  EXPECT_EQ(topology.row_of(0), topology.row_of(3));
  EXPECT_NE(topology.row_of(0), topology.row_of(1));
}

TEST(PlacementFile, AMistakeIsNamedWithItsLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"0 1 2\n\n1 0 x\n", "f, line 3: '1 0 x' has other columns than line 1"},
           {"0 1 2\n1 0\n", "line 2: '1 0' has other columns"},
           {"rank x y\n0 1 2 3\n", "line 2: cannot read '0 1 2 3'"},
           {"0 1\tx y\n1 0 0\n", "line 1: cannot read"},
           {"0 1 2\n1 0 1.5\n", "line 2: cannot read"},
           {"0 1 2\n1 0 -1\n", "line 2: cannot read"},
           {"host,x,y\na,,\nb,0,0\n", "line 2: cannot read 'a,,'"},
           {"x,y\nNA,NA\n0,0\n", "line 2: cannot read"},
           {"host,x,y,slots\na,0,0,1\n", "a column called rank"},
           {"rank,x\n0,0\n", "needs 2 coordinates"},
           {"0 0 0\n1 0 3\n", "line 2: coordinate 2 is 3, outside mesh:2x3; use 0 to 2"},
           {"0 0 0\n0 0 1\n", "line 2: line 1 puts rank 0 elsewhere"},
           {"a 0 0\nA 0 1\n", "line 2: line 1 puts host a elsewhere"},
           {"0 0 0\n1 0 1\n3 0 2\n", "does not place rank 2"},
           {"a 0 0\nb 0 1\nd 0 2\n", "does not place host c.site.example, where rank 2 runs"},
           {"rank x y\n# none\n", "places nothing"},
           {std::string("\xff\xfe"
                        "0\0",
                        4),
            "save it as UTF-8"},
       }) {
    EXPECT_THAT(complaint(text), HasSubstr(cause)) << text;
  }
  EXPECT_THAT(complaint("0 0 0", "auto"), HasSubstr("set ICC_TOPOLOGY"));
}

}  // namespace
}  // namespace icc::core
