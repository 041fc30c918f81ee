// What the tests of the C interface share.
#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "iCC_group.h"
#include "tests/support/host.h"

#define EXPECT_OK(call) EXPECT_EQ(call, iCC_g_OK) << iCC_g_Error_detail()
#define ASSERT_OK(call) ASSERT_EQ(call, iCC_g_OK) << iCC_g_Error_detail()
#define EXPECT_ERROR(code, call) EXPECT_EQ(call, iCC_g_ERROR_##code) << iCC_g_Error_detail()

namespace icc::test {

using Ints = std::vector<int>;
using Longs = std::vector<long>;

template <typename T = int>
std::vector<T> counting(long length, long first = 0) {
  std::vector<T> values(length);
  std::iota(values.begin(), values.end(), static_cast<T>(first));
  return values;
}

inline Longs members(iCC_g_Group group) { return {group->list, group->list + group->nlist}; }

// The world ranks of a communicator, found by using it.
inline Longs liveness_check(iCC_g_Comm comm) {
  long mine = world_rank();
  Longs all(comm->group->nlist, -1);
  EXPECT_OK(iCC_g_Allgather(&mine, 1, iCC_g_LONG, all.data(), 1, iCC_g_LONG, comm));
  return all;
}

// Each test ends by showing that the world still works.
class Interface : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(iCC_g_Group_init()); }
  void TearDown() override { EXPECT_EQ(liveness_check(world), counting<long>(size)); }

  template <typename Predicate>
  Longs ranks_where(Predicate wanted) const {
    Longs ranks = counting<long>(size);
    std::erase_if(ranks, [&](long candidate) { return !wanted(candidate); });
    return ranks;
  }

  static iCC_g_Group group_of(Longs ranks) {
    iCC_g_Group group = iCC_g_GROUP_NULL;
    EXPECT_OK(iCC_g_Group_incl(iCC_g_COMM_WORLD->group, std::ssize(ranks), ranks.data(), &group));
    return group;
  }

  const int rank = world_rank();
  const int size = world_size();
  const int last = size - 1;
  const int triangle = size * (size + 1) / 2;  // The sum of rank + 1.
  iCC_g_Comm world = iCC_g_COMM_WORLD;
  void* const in_place = iCC_g_IN_PLACE;
};

}  // namespace icc::test
