#include "icc/collectives/selection/choice.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "icc/collectives/lowering/planner.h"
#include "icc/schedule/binding.h"
#include "tests/collectives/scenario.h"

namespace icc::core {
namespace {

using enum Collective;
using testing::HasSubstr;

Choice choice_for(const Shape& shape, int ranks, const Policy& policy = {}) {
  return choose(shape, Grid(Topology::flat(ranks), all_ranks(ranks)), policy);
}

std::string_view name_for(const Shape& shape, int ranks, const Policy& policy = {}) {
  return choice_for(shape, ranks, policy).winner.algorithm->name;
}

TEST(Choice, TheThresholdIsTheLastShortLength) {
  const Policy policy{.threshold = 1 << 20};
  EXPECT_EQ(name_for({.collective = allreduce, .bytes = 1 << 20}, 16, policy), "doubling");
  EXPECT_NE(name_for({.collective = allreduce, .bytes = (1 << 20) + 1}, 16, policy), "doubling");
  EXPECT_EQ(name_for({.collective = gather, .bytes = 1 << 16}, 16, policy), "tree");
  EXPECT_EQ(name_for({.collective = alltoall, .bytes = 1 << 16}, 16, policy), "bruck");
  EXPECT_EQ(name_for({.collective = alltoall, .bytes = 1 << 17}, 16, policy), "pairwise");
}

TEST(Choice, TheCheapestShortAlgorithmWins) {
  const Grid grid({Network::nodes, 8, 48}, all_ranks(384));
  const Policy policy{.machine = {.message_rate = std::numeric_limits<double>::infinity()}};
  const Shape shape{.collective = allreduce, .element_size = 8, .bytes = 2048};
  const Candidate winner = choose(shape, grid, policy).winner;
  EXPECT_TRUE(winner.algorithm->is_for(Length::short_vector, allreduce));
  for (const Candidate& other : candidates(shape, grid, policy)) {
    EXPECT_LE(winner.seconds, 1.01 * other.seconds) << other.algorithm->name;
  }
  // Another one wins here, and the test names neither, so that a cheaper one may be added.
  const Shape tiny{.collective = allreduce, .bytes = 8};
  const double seconds = choose(tiny, grid, policy).winner.seconds;
  for (const Candidate& other : candidates(tiny, grid, policy)) {
    if (!other.algorithm->is_for(Length::short_vector, allreduce)) continue;
    EXPECT_LE(seconds, 1.01 * other.seconds) << other.algorithm->name;
  }
}

TEST(Choice, TheShortAlgorithmSuitsTheSettings) {
  const Grid grid({Network::nodes, 8, 48}, all_ranks(384));
  const Shape shape{.collective = allreduce, .bytes = 2048};
  EXPECT_EQ(choose(shape, grid, {.reproducible = true}).winner.algorithm->keeps, Order::fixed);
  EXPECT_EQ(name_for(shape, 48, {.machine = {.oversubscribed = true}}), "star");
}

TEST(SizeClass, ClassesFollowOneAnotherAndAreNarrow) {
  int index = 0;
  for (std::int64_t bytes = 0; bytes <= std::int64_t{1} << 56; ++index) {
    const SizeClass lengths = SizeClass::of(bytes);
    ASSERT_EQ(lengths.shortest, bytes);
    ASSERT_EQ(SizeClass::of(lengths.longest).shortest, bytes);
    ASSERT_EQ(SizeClass::index_of(bytes), index);
    ASSERT_EQ(SizeClass::index_of(lengths.longest), index);
    ASSERT_LE(lengths.longest, std::max<std::int64_t>(16, bytes + bytes / 4));
    bytes = lengths.longest + 1;
  }
  EXPECT_EQ(SizeClass::of(1 << 20).longest, 1 << 20);
}

TEST(Choice, AllLengthsOfAClassChooseAlikeAndSettingsSplitIt) {
  const Grid grid({Network::mesh, 3, 4}, all_ranks(12));
  const Policy policy{.threshold = 1100, .rules = {{bcast, 5000, 5010, "pipelined"}}};
  const auto at = [&](std::int64_t bytes) {
    return choose({.collective = bcast, .bytes = bytes}, grid, policy);
  };
  std::set<std::int64_t> ends;
  for (std::int64_t bytes = 0; bytes < 1 << 22;) {
    const Choice first = at(bytes);
    const Choice last = at(first.lengths.longest);
    ASSERT_EQ(first.lengths.shortest, bytes);
    ASSERT_EQ(last.lengths.shortest, bytes);
    ASSERT_TRUE(first.winner.recipe == last.winner.recipe) << bytes;
    ends.insert(first.lengths.longest);
    bytes = first.lengths.longest + 1;
  }
  EXPECT_THAT(ends, testing::IsSupersetOf({1100, 4999, 5010}));
}

TEST(Choice, ARuleSetsTheKnobs) {
  const auto composition = [](const Rule& rule) {
    return describe(
        choice_for({.collective = bcast, .bytes = 1 << 20}, 9, {.rules = {rule}}).winner.recipe,
        bcast);
  };
  EXPECT_EQ(composition({.algorithm = "tree", .radix = 7}), "bcast:tree(9, radix 7)");
  EXPECT_EQ(composition({.algorithm = "pipelined", .segment = 300}),
            "bcast:chain(9, 300 B segments)");
  const Policy reproducible{.reproducible = true, .rules = {{.algorithm = "tree", .radix = 3}}};
  const Choice refused = choice_for({.collective = reduce, .bytes = 8}, 9, reproducible);
  EXPECT_THAT(refused.warning, HasSubstr("at radix 3 cannot keep the order"));
  EXPECT_EQ(describe(refused.winner.recipe, reduce), "reduce:tree(9)");
}

TEST(Choice, GridAlgorithmsFitTheShapesThatTheManualNames) {
  const auto fits = [](const std::string& name, const Topology& topology) {
    const Grid grid(topology, all_ranks(topology.ranks()));
    const Collective collective = name == "row_column"     ? gather
                                  : name == "hierarchical" ? allreduce
                                                           : bcast;
    return choose({.collective = collective, .bytes = 8}, grid, {.rules = {{.algorithm = name}}})
        .warning.empty();
  };
  for (const auto& [rows, columns] :
       {std::pair{1, 1}, {1, 2}, {1, 3}, {2, 2}, {1, 4}, {2, 3}, {1, 7}}) {
    const Topology torus(Network::torus, rows, columns);
    for (const char* name : {"hybrid", "folded"}) EXPECT_EQ(fits(name, torus), columns > 1);
    for (const char* name : {"multicolour", "row_column", "hierarchical"}) {
      EXPECT_EQ(fits(name, torus), rows > 1) << name;
    }
    EXPECT_EQ(fits("mesh_trees", torus), rows > 1 || columns > 2);
    EXPECT_EQ(fits("bidirectional", torus), columns > 2);
    EXPECT_EQ(fits("swing", torus), columns == 4);
  }
}

TEST(Choice, TheFirstRuleThatCoversACallDecides) {
  const Policy policy{.rules = {{bcast, 0, 4096, "bucket"},
                                {.collective = bcast, .from = 4096, .algorithm = "pipelined"},
                                {.collective = allgather, .algorithm = "halving"},
                                {.algorithm = "long"}}};
  EXPECT_EQ(name_for({.collective = bcast, .bytes = 4096}, 6, policy), "bucket");
  EXPECT_EQ(name_for({.collective = bcast, .bytes = 4097}, 6, policy), "pipelined");
  EXPECT_EQ(name_for({.collective = scatter, .bytes = 1}, 6, policy), "direct");
  EXPECT_EQ(name_for(Calls({allgatherv, 6, 3}).shapes()[0], 6, policy), "halving");
}

TEST(Choice, AForcedAlgorithmThatCannotServeGivesWayWithAWarning) {
  const Policy policy{.rules = {{.algorithm = "bucket"}}};
  const Choice ordered =
      choice_for({.collective = allreduce, .commutative = false, .bytes = 1 << 20}, 8, policy);
  EXPECT_EQ(ordered.winner.algorithm->name, "halving");
  EXPECT_THAT(ordered.warning, HasSubstr("'bucket', which cannot keep the order"));
  EXPECT_THAT(choice_for({.collective = barrier}, 8, policy).warning, HasSubstr("no form"));
  EXPECT_EQ(choice_for({.collective = allreduce, .bytes = 8}, 8, policy).warning, "");
}

TEST(Choice, AllRanksChooseAlike) {
  for (const Collective collective : all_collectives()) {
    for (const int count : {1, 300, 100000}) {
      const Calls calls({collective, 7, count, 3, true});
      const std::string first =
          describe(choice_for(calls.shapes()[0], 7).winner.recipe, collective);
      for (const Shape& shape : calls.shapes()) {
        EXPECT_EQ(describe(choice_for(shape, 7).winner.recipe, collective), first);
      }
    }
  }
}

TEST(Choice, NeighbouringRankCountsCostAboutTheSame) {
  const auto seconds = [](int ranks) {
    std::vector<Range> blocks(ranks);
    for (int rank = 0; rank < ranks; ++rank) blocks[rank] = {rank * 256L, 256};
    return choice_for({.collective = allgatherv, .bytes = 256, .output_blocks = blocks}, ranks)
        .winner.seconds;
  };
  for (const int ranks : {1023, 1025}) EXPECT_NEAR(seconds(ranks) / seconds(1024), 1, 0.1);
  for (const int ranks : {7, 9}) EXPECT_NEAR(seconds(ranks) / seconds(8), 1, 0.4);
}

TEST(Choice, AGroupUsesTheShapeThatItHas) {
  const Topology torus(Network::torus, 4, 8);
  const auto composition = [&](const std::vector<int>& members, const std::string& algorithm) {
    const Shape shape{.collective = allgather, .bytes = 1 << 16};
    const Choice choice =
        choose(shape, Grid(torus, members), {.rules = {{.algorithm = algorithm}}});
    return choice.warning.empty() ? describe(choice.winner.recipe, allgather) : "none";
  };
  EXPECT_EQ(composition({21, 9, 10, 17, 13, 18}, "folded"),
            "allgather:bucket(column 2) > allgather:bucket(row 3) | "
            "allgather:bucket(row 3) > allgather:bucket(column 2)");
  EXPECT_EQ(composition({8, 9, 10, 11, 12}, "folded"), "allgather:folded(row 5)");
  EXPECT_THAT(composition({1, 9, 17, 25}, "bidirectional"), HasSubstr("column 4, mirrored"));
  EXPECT_EQ(composition({1, 9, 17}, "bidirectional"), "none");
  EXPECT_EQ(composition({0, 1, 2, 8, 9}, "multicolour"), "none");
}

TEST(CallPlan, EdgeDisjointTreesShareNoLink) {
  const Grid grid(Topology(Network::mesh, 4, 5), all_ranks(20));
  for (const int root : all_ranks(20)) {
    const Shape shape{.collective = bcast, .root = root, .bytes = 1 << 20};
    const Candidate trees = choose(shape, grid, {.rules = {{.algorithm = "mesh_trees"}}}).winner;
    std::set<std::pair<int, int>> links;
    for (const int rank : all_ranks(20)) {
      const CallPlan plan = make_plan(trees, shape, grid, rank, kChunkBytes);
      for (const Lane& lane : plan.schedule.lanes) {
        for (const Step& step : lane.steps) {
          EXPECT_EQ(std::abs(step.peer / 5 - rank / 5) + std::abs(step.peer % 5 - rank % 5), 1);
          if (step.action == Action::send) links.emplace(rank, step.peer);
        }
      }
    }
    EXPECT_EQ(links.size(), 2U * 19);
  }
}

TEST(CallPlan, ScratchOfALongReductionIsOneChunk) {
  for (const int ranks : {2, 3, 7, 64}) {
    const Grid grid(Topology::flat(ranks), all_ranks(ranks));
    const Shape shape{.collective = reduce, .element_size = 8, .bytes = std::int64_t{5} << 30};
    for (const Candidate& candidate : candidates(shape, grid, {})) {
      const CallPlan plan = make_plan(candidate, shape, grid, ranks / 2, kChunkBytes);
      Binding binding;
      binding.start(plan, shape);
      EXPECT_LE(binding.scratch_bytes(), kChunkBytes);
      EXPECT_LE(binding.window().length, kChunkBytes);
      EXPECT_GE(binding.window().length, 2 * kLongestRelay);
    }
  }
}

}  // namespace
}  // namespace icc::core
