// Long runs of mixed collectives, checked element by element, with ranks delayed at random.
// SEED and CALLS in the environment replay a run or make it longer.
#include <gtest/gtest.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <thread>

#include "tests/runtime/reference.h"

namespace icc::core {
namespace {

constexpr std::int64_t kSlackKibibytes = 8 << 10;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kFreedMemoryIsKept = true;
#else
constexpr bool kFreedMemoryIsKept = false;
#endif

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : fallback;
}

// Ranks that share a seed draw the same calls and groups.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(int bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int odds) { return below(odds) == 0; }
  unsigned seed() { return random_(); }

  // Two or more ranks, in any order.
  std::vector<int> group(int ranks) {
    std::vector<int> members = all_ranks(ranks);
    if (one_in(2)) return members;
    std::ranges::shuffle(members, random_);
    members.resize(2 + below(ranks - 1));
    return members;
  }

  // One in `long_odds` has up to 1 MiB.
  Scenario scenario(int ranks, int long_odds) {
    const Collective collective = collectives_[below(static_cast<int>(collectives_.size()))];
    const int most = one_in(long_odds) ? 1 << 17 : one_in(16) ? 1 << 11 : 1 << 4;
    const int count = below(most + 1);
    return {.collective = collective,
            .ranks = ranks,
            .count = has_one_vector(collective) || count <= 16 ? count : count / ranks,
            .root = below(ranks),
            .in_place = one_in(2) && collective != Collective::bcast,
            .commutative = !one_in(4),
            .seed = seed()};
  }

 private:
  std::mt19937 random_;
  std::vector<Collective> collectives_ = all_collectives();
};

struct Subgroup {
  int size = 0;
  std::unique_ptr<Communicator> comm;  // Null on ranks that are not members.
};

// Collective over the world.
Subgroup form_subgroup(World& world, const std::vector<int>& ranks) {
  ContextId tags = world.engine().tags().reserve();
  const std::array<std::int64_t, 1> own{tags.index()};
  const std::vector<std::int64_t> everyones = world.communicator().allgather(own);
  std::vector<int> context_ids(ranks.size());
  std::ranges::transform(ranks, context_ids.begin(),
                         [&](int rank) { return static_cast<int>(everyones[rank]); });
  MemberList members = list_members(ranks, world.rank());
  Subgroup subgroup{members.size(), nullptr};
  if (members.position != kNotAMember) {
    subgroup.comm =
        std::make_unique<Communicator>(world, std::move(members), std::move(tags), context_ids);
  }
  return subgroup;
}

class Soak {
 public:
  Soak(World& world, unsigned seed) : world_(world), shared_(seed), own_(seed + 1 + world.rank()) {
    for (Subgroup& subgroup : subgroups_)
      subgroup = form_subgroup(world_, shared_.group(world_.size()));
    move_on();
  }

  // Returns what went wrong on this rank, if anything.
  std::string run_until(int calls) {
    for (; calls_ < calls; ++calls_) {
      if (shared_.one_in(4)) move_on();
      scenario_.seed = shared_.seed();
      if (own_.one_in(200)) std::this_thread::sleep_for(std::chrono::microseconds(own_.below(500)));
      if (!subgroup_->comm) continue;
      const std::string fault = run_and_compare(*subgroup_->comm, scenario_);
      if (!fault.empty()) return "call " + std::to_string(calls_) + ": " + fault;
    }
    return "";
  }

 private:
  // Between moves a call recurs with new data, so plans are both built and found in the cache.
  void move_on() {
    subgroup_ = &subgroups_[shared_.below(static_cast<int>(subgroups_.size()))];
    if (shared_.one_in(100)) *subgroup_ = form_subgroup(world_, shared_.group(world_.size()));
    scenario_ = shared_.scenario(subgroup_->size, 200);
  }

  World& world_;
  Dice shared_;
  Dice own_;
  std::array<Subgroup, 4> subgroups_;
  Subgroup* subgroup_ = nullptr;
  Scenario scenario_{};
  int calls_ = 0;
};

struct Resident {
  std::int64_t all = 0;  // KiB.
  std::int64_t own = 0;  // Without files and shared segments, whose sizes are fixed.
};

Resident resident_memory() {
  malloc_trim(0);
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t shared = 0;
  EXPECT_TRUE(std::ifstream("/proc/self/statm") >> mapped >> resident >> shared);
  const std::int64_t page = sysconf(_SC_PAGESIZE) >> 10;
  return {resident * page, (resident - shared) * page};
}

class LongRun : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    ASSERT_GE(world->size(), 2);
    // Printed first, as a run that hangs or crashes prints nothing more.
    if (world->rank() == 0) std::fprintf(stderr, "%s\n", replay.c_str());
  }

  const std::unique_ptr<World> world = world_with({{"ICC_TRANSPORT", GetParam()}});
  const unsigned seed = setting("SEED", 1);
  const int calls = setting("CALLS", 2000);
  const std::string replay = "replay on " + std::to_string(world->size()) +
                             " ranks with SEED=" + std::to_string(seed) +
                             " CALLS=" + std::to_string(calls);
};

TEST_P(LongRun, MixedCallsAreRightAndMemoryStaysFlat) {
  Soak soak(*world, seed);
  ASSERT_EQ(soak.run_until(calls / 10), "") << replay;
  const Resident early = resident_memory();
  ASSERT_EQ(soak.run_until(calls), "") << replay;
  const Resident late = resident_memory();
  std::fprintf(stderr,
               "rank %d: resident KiB after a tenth %ld (%ld private), at the end %ld (%ld)\n",
               world->rank(), early.all, early.own, late.all, late.own);
  if (!kFreedMemoryIsKept) {
    EXPECT_LE(late.own - early.own, kSlackKibibytes) << replay;
  }
}

TEST_P(LongRun, ThreadsMixShortAndLongCalls) {
  std::array<Subgroup, 4> subgroups;
  for (Subgroup& subgroup : subgroups) subgroup = form_subgroup(*world, all_ranks(world->size()));
  std::vector<std::jthread> threads;
  threads.reserve(subgroups.size());
  for (Subgroup& subgroup : subgroups) {
    threads.emplace_back([&, dice = Dice(seed + threads.size())]() mutable {
      for (int call = 0; call < calls / 20; ++call) {
        ASSERT_EQ(run_and_compare(*subgroup.comm, dice.scenario(subgroup.size, 4)), "") << replay;
      }
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, LongRun, testing::Values("auto", "p2p"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace icc::core
