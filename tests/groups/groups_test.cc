// Member lists, rows, columns and divisors.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "icc/groups/cartesian.h"
#include "icc/groups/group.h"
#include "icc/groups/topology.h"

namespace icc::core {
namespace {

using Ranks = std::vector<int>;

void expect_list(const MemberList& list, const Ranks& ranks, int position) {
  EXPECT_EQ(list.ranks, ranks);
  EXPECT_EQ(list.position, position);
}

TEST(Groups, TwoColumnsOfAThreeByFourMesh) {
  const Topology mesh(Network::mesh, 3, 4);
  const MemberList members = list_members({1, 2, 5, 6, 9, 10}, 6);
  EXPECT_EQ(members.position, 3);
  expect_list(row_members(members, mesh, 6), {5, 6}, 1);
  expect_list(column_members(members, mesh, 6), {2, 6, 10}, 1);
}

TEST(Groups, RowsAndColumnsKeepGroupOrder) {
  const Topology torus(Network::torus, 3, 4);
  const MemberList members = list_members({10, 7, 0, 6, 4, 2}, 6);
  expect_list(row_members(members, torus, 6), {7, 6, 4}, 1);
  expect_list(column_members(members, torus, 6), {10, 6, 2}, 1);
}

TEST(Groups, AnOutsiderSeesTheMembersInItsRowAndColumn) {
  const Topology mesh(Network::mesh, 3, 4);
  const MemberList members = list_members({1, 2, 5, 6, 9, 10}, 4);
  EXPECT_EQ(members.position, kNotAMember);
  expect_list(row_members(members, mesh, 4), {5, 6}, kNotAMember);
  expect_list(column_members(members, mesh, 4), {}, kNotAMember);
}

TEST(Topology, TheRowIsTheLastAxisAndTheColumnTheOneBefore) {
  Ranks all(24);
  std::iota(all.begin(), all.end(), 0);
  const MemberList members = list_members(all, 17);
  for (const Topology& topology : {Topology(Network::torus, std::vector{2, 3, 4}),
                                   Topology(Network::mesh, std::vector{2, 3}, 4)}) {
    expect_list(row_members(members, topology, 17), {16, 17, 18, 19}, 1);
    expect_list(column_members(members, topology, 17), {13, 17, 21}, 1);
  }
}

TEST(Topology, FlatIsOneRow) {
  const MemberList members = list_members({3, 0, 2}, 2);
  expect_list(row_members(members, Topology::flat(4), 2), {3, 0, 2}, 2);
  expect_list(column_members(members, Topology::flat(4), 2), {2}, 0);
}

TEST(Topology, NodesMayBeUnevenAndInterleaved) {
  const Topology nodes = Topology::of_nodes({70, 5, 70, 9, 5, 70});
  EXPECT_EQ(nodes.network(), Network::nodes);
  EXPECT_EQ(nodes.nodes(), 3);
  EXPECT_EQ(nodes.axes().front().length, 3);
  Ranks rows;
  Ranks columns;
  for (int rank = 0; rank < 6; ++rank) {
    rows.push_back(static_cast<int>(nodes.row_of(rank)));
    columns.push_back(static_cast<int>(nodes.column_of(rank)));
  }
  EXPECT_EQ(rows, (Ranks{0, 1, 0, 2, 1, 0}));
  EXPECT_EQ(columns, (Ranks{0, 0, 1, 0, 1, 2}));
}

TEST(Divisors, AgreeWithTrialOfEveryCandidate) {
  for (int number = 0; number <= 1024; ++number) {
    Ranks expected;
    for (int candidate = 1; candidate <= number; ++candidate) {
      if (number % candidate == 0) expected.push_back(candidate);
    }
    EXPECT_EQ(divisors(number), expected) << number;
  }
}

TEST(Divisors, TheLargestIntDoesNotOverflow) {
  EXPECT_EQ(divisors(2147483647), (Ranks{1, 2147483647}));
}

TEST(EvenFactors, TheLargestIsAsSmallAsItCanBe) {
  EXPECT_EQ(even_factors(72, 2), (Ranks{9, 8}));
  EXPECT_EQ(even_factors(360, 3), (Ranks{9, 8, 5}));
  EXPECT_EQ(even_factors(14, 4), (Ranks{7, 2, 1, 1}));
  EXPECT_EQ(even_factors(1, 0), Ranks{});
}

}  // namespace
}  // namespace icc::core
