// What a distributed sort uses: the counts that were received, minloc and maxloc, and wait_any.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <list>
#include <numeric>
#include <random>
#include <span>

#include "tests/cpp/fixture.h"

namespace icc::test {
namespace {

// Some ranks have none, and many keys repeat.
Longs keys_of(int rank, int seed) {
  std::mt19937 random(seed * 100 + rank);
  Longs keys(random() % 4 == 0 ? 0 : random() % 500);
  for (long& key : keys) key = static_cast<long>(random() % 300);
  return keys;
}

Counted<long> keys_of_all(int ranks, int seed) {
  Counted<long> all;
  for (int rank = 0; rank < ranks; ++rank) {
    const Longs keys = keys_of(rank, seed);
    all.values.insert(all.values.end(), keys.begin(), keys.end());
    all.counts.push_back(std::ssize(keys));
  }
  return all;
}

void expect_same(const Counted<long>& got, const Counted<long>& expected) {
  EXPECT_EQ(got.values, expected.values);
  EXPECT_EQ(got.counts, expected.counts);
}

TEST_F(Cpp, GathersAndScattersReturnTheirCounts) {
  for (int seed = 0; seed < 6; ++seed) {
    const int root = seed % ranks;
    const Counted<long> all = keys_of_all(ranks, seed);
    const Longs own = keys_of(rank, seed);
    expect_same(world.allgatherv(own, with_counts), all);
    const Counted<long> gathered = world.gatherv(own, root, with_counts);
    expect_same(gathered, rank == root ? all : Counted<long>());

    Longs counts(ranks);
    counts[root] = std::ssize(own);
    expect_same(world.scatterv(gathered.values, gathered.counts, root, with_counts), {own, counts});
    counts[root] = 2;
    expect_same(world.scatter(Longs(rank == root ? 2 * ranks : 0, 7), root, with_counts),
                {{7, 7}, counts});
  }
}

TEST_F(Cpp, ASampleSortMergesTheRunsThatItReceived) {
  for (int seed = 0; seed < 10; ++seed) {
    Longs keys = keys_of(rank, seed);
    std::ranges::sort(keys);
    Longs own_samples = {150};
    for (std::size_t at = 0; at < keys.size(); at += 50) own_samples.push_back(keys[at]);
    Longs samples = world.allgatherv(own_samples);
    std::ranges::sort(samples);
    Longs sent(ranks);
    for (const long key : keys) {
      const long below = std::ranges::lower_bound(samples, key) - samples.begin();
      ++sent[below * ranks / (std::ssize(samples) + 1)];
    }

    auto [values, counts] = world.alltoallv(keys, sent, with_counts);
    expect_same(world.alltoallv(values, counts, with_counts), {keys, sent});
    auto merged = values.begin();
    for (const long count : counts) {
      std::inplace_merge(values.begin(), merged, merged + count);
      merged += count;
    }
    Longs expected = keys_of_all(ranks, seed).values;
    std::ranges::sort(expected);
    EXPECT_EQ(world.allgatherv(values), expected) << seed;
  }
}

// Few values, so that ties are common, and indices that do not follow the ranks.
template <typename T>
std::vector<ValueIndex<T, int>> candidates_of(int rank, int length) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> choices = {0,         1,          -2,           -0.0,
                                       kInfinity, -kInfinity, std::nan(""), -std::nan("5")};
  std::mt19937 random(rank);
  std::vector<ValueIndex<T, int>> candidates(length);
  std::memset(static_cast<void*>(candidates.data()), rank, length * sizeof candidates[0]);
  for (auto& candidate : candidates) {
    candidate.value = T(choices[random() % (std::is_integral_v<T> ? 3 : choices.size())]);
    candidate.index = static_cast<int>(random() % 9) - 4;
  }
  return candidates;
}

template <typename T>
bool same_bits(const T& left, const T& right) {
  return std::memcmp(std::as_bytes(std::span(&left, 1)).data(), &right, sizeof(T)) == 0;
}

// The value is that of min or max, and the index is the lowest of those that have it.
template <typename T>
void expect_locations(const Communicator& world, auto locating, auto plain) {
  for (const int length : {200, 20'001}) {
    const auto own = candidates_of<T>(world.rank(), length);
    std::vector<T> best(length);
    std::ranges::transform(own, best.begin(), &ValueIndex<T, int>::value);
    world.allreduce(best, plain);
    std::vector<int> lowest(length, 100);
    for (int rank = 0; rank < world.size(); ++rank) {
      const auto theirs = candidates_of<T>(rank, length);
      for (int at = 0; at < length; ++at) {
        if (same_bits(theirs[at].value, best[at]) || std::isnan(double(theirs[at].value)))
          lowest[at] = std::min(lowest[at], theirs[at].index);
      }
    }

    auto found = own;
    auto later = own;
    world.allreduce(found, locating);
    world.iallreduce(own, later, locating).wait();
    auto first_ranks = found;
    world.bcast(first_ranks, 0);
    for (int at = 0; at < length; ++at) {
      ASSERT_TRUE(same_bits(found[at].value, best[at]) && same_bits(later[at].value, best[at]))
          << at;
      ASSERT_TRUE(found[at].index == lowest[at] && later[at].index == lowest[at]) << at;
      ASSERT_TRUE(same_bits(found[at], first_ranks[at])) << at;
    }
  }
}

template <typename... Types>
void expect_locations_of(const Communicator& world) {
  (expect_locations<Types>(world, minloc, min), ...);
  (expect_locations<Types>(world, maxloc, max), ...);
}

TEST_F(Cpp, MinlocAndMaxlocAgreeWithMinAndMax) {
  expect_locations_of<double, float, Float16, BFloat16, short>(world);
}

TEST_F(Cpp, MinlocAndMaxlocOfOneValue) {
  EXPECT_EQ(world.allreduce(ValueIndex{rank + 0.5L, rank}, maxloc),
            (ValueIndex{last + 0.5L, last}));
  EXPECT_EQ(world.scan(ValueIndex{1.0, -rank}, minloc), (ValueIndex{1.0, -rank}));
  EXPECT_EQ(world.allreduce(ValueIndex{~0UL - rank, rank}, minloc).index, last);
  struct Pivot {
    int index;
    float value;
    long owner;
  };
  EXPECT_EQ(world.allreduce(Pivot{-rank, 2, rank}, maxloc).owner, last);
}

TEST_F(Cpp, WaitAnyReturnsEachRequestOnce) {
  for (const std::size_t count : {0, 3, 300}) {
    Longs values(count, 1);
    std::vector<Request> requests(count + 1);
    for (std::size_t at = 0; at < count; ++at)
      requests[at] = world.iallreduce(std::span(&values[at], 1), sum);
    while (const auto index = wait_any(requests)) {
      ASSERT_LT(*index, count);
      EXPECT_EQ(std::exchange(values[*index], 0), ranks);
    }
    EXPECT_EQ(values, Longs(count, 0));
  }
}

TEST_F(Cpp, WaitAnyPassesOverPlansThatAreIdleOrUnfinished) {
  std::list<Plan> plans;
  for (int made = 0; made < 3; ++made) plans.push_back(world.barrier_plan());
  for (int round = 0; round < 2; ++round) {
    // The first cannot end before the last rank has joined it.
    if (rank != last) plans.front().start();
    plans.back().start();
    EXPECT_EQ(wait_any(plans), 2);
    world.barrier();
    if (rank == last) plans.front().start();
    EXPECT_EQ(wait_any(plans), 0);
    EXPECT_EQ(wait_any(plans), std::nullopt);
  }
}

}  // namespace
}  // namespace icc::test
