// Every algorithm is forced in turn on real ranks, and compared with a serial reference.

#include <gtest/gtest.h>

#include <bit>
#include <optional>
#include <random>
#include <set>

#include "icc/ops/builtin.h"
#include "tests/runtime/reference.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

std::set<std::string> algorithm_names() {
  std::set<std::string> names{"auto"};
  for (const Algorithm& algorithm : catalogue()) names.emplace(algorithm.name);
  return names;
}

// A mesh or torus of so many ranks on which the algorithm can run, as near to a square as may be.
std::optional<Topology> topology_for(const std::string& name, int ranks) {
  const std::vector<int> sides = divisors(ranks);
  for (int side = (static_cast<int>(sides.size()) - 1) / 2; side >= 0; --side) {
    for (const Network network : {Network::mesh, Network::torus}) {
      const Topology topology(network, sides[side], ranks / sides[side]);
      const Grid grid(topology, all_ranks(ranks));
      const auto runs = [&](Collective collective) {
        return choose(Calls({collective, ranks, 1}).shapes()[0], grid,
                      {.rules = {{.algorithm = name}}})
            .warning.empty();
      };
      // The automatic choice has the most to choose from on a torus.
      const bool is_wanted = name != "auto" || network == Network::torus;
      if (is_wanted && std::ranges::any_of(all_collectives(), runs)) return topology;
    }
  }
  return {};
}

std::string text_of(const std::optional<Topology>& topology) {
  if (!topology) return "flat";
  return (topology->network() == Network::mesh ? "mesh:" : "torus:") +
         std::to_string(topology->axes()[1].length) + "x" +
         std::to_string(topology->axes()[0].length);
}

class Forced : public testing::TestWithParam<std::string> {
 protected:
  void start(const std::string& chunk, const std::string& knob = "") {
    world_ = world_with({{"ICC_ALGORITHM", GetParam() + knob},
                         {"ICC_TOPOLOGY", text_of(topology_)},
                         {"ICC_CHUNK", chunk}});
  }

  bool serves(const Scenario& scenario) const {
    const Grid grid(world_->topology(), all_ranks(scenario.ranks));
    return GetParam() == "auto" ||
           std::ranges::any_of(
               candidates(Calls(scenario).shapes()[0], grid, {}),
               [](const Candidate& each) { return each.algorithm->name == GetParam(); });
  }

  // In place and not, commutative and not, with the root moving on.
  void run_all_forms(Collective collective, std::int64_t count) {
    for (int form = 0; form < (reduces(collective) ? 4 : 2); ++form) {
      const int ranks = world_->size();
      const int root = static_cast<int>(++seed_ % ranks);
      const Scenario scenario{collective, ranks, count, root, form % 2 == 1, form < 2, 8, seed_};
      if (!serves(scenario)) continue;
      EXPECT_EQ(run_and_compare(world_->communicator(), scenario), "");
      if (GetParam() != "auto") {
        EXPECT_EQ(world_->communicator().last_algorithm(), GetParam());
      }
      ran_.insert(collective);
    }
  }

  // What the catalogue says of it, so that one that declines every call cannot pass.
  std::set<Collective> promised() const {
    std::set<Collective> collectives;
    for (const Algorithm& algorithm : catalogue()) {
      if (GetParam() != "auto" && algorithm.name != GetParam()) continue;
      for (const Collective collective : all_collectives()) {
        if (algorithm.serves(collective) && topology_) collectives.insert(collective);
      }
    }
    return collectives;
  }

  void expect_all_ran() const {
    for (const Collective collective : promised())
      EXPECT_TRUE(ran_.contains(collective)) << name_of(collective) << " never ran";
  }

  std::optional<Topology> topology_ = topology_for(GetParam(), test::world_size());
  std::unique_ptr<World> world_;
  std::set<Collective> ran_;
  unsigned seed_ = 0;
};

TEST_P(Forced, FitsARankCountThatThisSuiteRuns) {
  EXPECT_TRUE(topology_for(GetParam(), 4) || topology_for(GetParam(), 6) ||
              topology_for(GetParam(), 7));
}

TEST_P(Forced, WithEachKnobSet) {
  for (const Algorithm& algorithm : catalogue()) {
    if (algorithm.name != GetParam()) continue;
    std::vector<std::string> knobs;
    if (algorithm.has_radix()) knobs = {"/radix=3", "/radix=64"};
    if (algorithm.has_segments()) knobs.insert(knobs.end(), {"/segment=100", "/segment=64m"});
    for (const std::string& knob : knobs) {
      world_.reset();
      start("2MiB", knob);
      for (const Collective collective : algorithm.families) {
        for (const int count : {3, 1500}) run_all_forms(collective, count);
      }
    }
  }
}

TEST_P(Forced, ShortAndLong) {
  start("2MiB");
  const int ranks = world_->size();
  for (const Collective collective : all_collectives()) {
    const int longest = has_one_vector(collective) ? 400'001 : 300'001 / ranks;
    for (const int count : {0, 1, ranks - 1, ranks + 1, 67, 1500, longest}) {
      run_all_forms(collective, count);
    }
  }
  expect_all_ran();
}

TEST_P(Forced, InManyChunks) {
  start("200");
  for (const Collective collective : all_collectives()) run_all_forms(collective, 131);
  expect_all_ran();
}

TEST_P(Forced, AllRanksGetTheSameBitsEveryTime) {
  start("2MiB");
  if (!promised().contains(Collective::allreduce)) GTEST_SKIP() << "it has no allreduce here";
  Communicator& comm = world_->communicator();
  std::mt19937 random(world_->rank());
  const std::array<double, 4> values{1e16, 1, -1e16, 1};
  std::vector<std::int64_t> first;
  for (int run = 0; run < 4; ++run) {
    std::vector<double> vector(33, values[world_->rank() % 4]);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 500));
    comm.run(Collective::allreduce, [&](Call& call) {
      call.shape.in_place = true;
      call.shape.bytes = 8 * std::ssize(vector);
      call.output = vector.data();
      call.reduction = *builtin_reduction(Element::float64, Operator::sum);
    });
    std::vector<std::int64_t> bits(vector.size());
    std::ranges::transform(vector, bits.begin(), std::bit_cast<std::int64_t, double>);
    if (run == 0) comm.bcast(first = bits, 0);
    EXPECT_EQ(bits, first);
    EXPECT_TRUE(GetParam() == "auto" || comm.last_algorithm() == GetParam());
  }
}

INSTANTIATE_TEST_SUITE_P(Algorithm, Forced, testing::ValuesIn(algorithm_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace icc::core
