// Every algorithm is forced in turn on real ranks, and compared with a serial reference.

#include <gtest/gtest.h>

#include <bit>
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

// As near to a square as the rank count allows.
int rows() {
  const std::vector<int> sides = divisors(test::world_size());
  return sides[(sides.size() - 1) / 2];
}

std::string topology(const std::string& algorithm) {
  if (algorithm == "swing") return "torus:1x" + std::to_string(test::world_size());
  return (algorithm == "folded" ? "mesh:" : "torus:") + std::to_string(rows()) + "x" +
         std::to_string(test::world_size() / rows());
}

// Whether this many ranks, in that topology, have the shape that it needs.
bool fits(const std::string& algorithm) {
  const int ranks = test::world_size();
  if (algorithm == "hybrid" || algorithm == "folded") return ranks > 1;
  if (algorithm == "multicolour" || algorithm == "mesh_trees" || algorithm == "row_column")
    return rows() > 1;
  if (algorithm == "bidirectional") return ranks / rows() > 2;
  if (algorithm == "swing") return ranks > 2 && std::has_single_bit(static_cast<unsigned>(ranks));
  return true;
}

class Forced : public testing::TestWithParam<std::string> {
 protected:
  void start(const std::string& chunk) {
    world_ = world_with({{"ICC_ALGORITHM", GetParam()},
                         {"ICC_TOPOLOGY", topology(GetParam())},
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
        if (algorithm.serves.contains(collective) && fits(GetParam()))
          collectives.insert(collective);
      }
    }
    return collectives;
  }

  void expect_all_ran() const {
    for (const Collective collective : promised())
      EXPECT_TRUE(ran_.contains(collective)) << name_of(collective) << " never ran";
  }

  std::unique_ptr<World> world_;
  std::set<Collective> ran_;
  unsigned seed_ = 0;
};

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
