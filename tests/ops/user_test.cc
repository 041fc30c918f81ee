// Checks the reductions that take a context: users' operators and Fortran's logical ones.
#include "icc/ops/user.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "icc/ops/logical.h"

namespace icc::core {
namespace {

// Not commutative, so swapped operands show.
std::byte mix(std::byte left, std::byte right) {
  return std::byte(3 * std::to_integer<int>(left) + std::to_integer<int>(right));
}

void mix_elements(const void* in, void* inout, std::int64_t count, const void* context) {
  const std::int64_t size = *static_cast<const std::int64_t*>(context);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(in) % std::gcd(size, 64), 0U);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(inout) % std::gcd(size, 64), 0U);
  EXPECT_NE(in, inout);
  EXPECT_GT(count, 0);
  const auto* left = static_cast<const std::byte*>(in);
  auto* right = static_cast<std::byte*>(inout);
  std::transform(left, left + count * size, right, right, mix);
}

struct alignas(64) Buffer {
  std::array<std::byte, 50000> bytes;
};

// `roles` names the buffers that serve as left, right and out. Bit i of `shifted` misaligns buffer
// i.
void check(const Reduction& reduction, std::int64_t bytes, std::array<int, 3> roles, int shifted) {
  std::vector<Buffer> buffers(3);
  std::minstd_rand random(1);
  for (Buffer& buffer : buffers) {
    for (std::byte& byte : buffer.bytes) byte = std::byte(random());
  }
  std::vector<Buffer> expected = buffers;
  const auto start = [&](std::vector<Buffer>& all, int role) {
    return &all[roles[role]].bytes[(shifted >> roles[role]) & 1];
  };
  std::transform(start(expected, 0), start(expected, 0) + bytes, start(expected, 1),
                 start(expected, 2), mix);
  reduction(start(buffers, 0), start(buffers, 1), start(buffers, 2), bytes);
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(buffers[i].bytes == expected[i].bytes)
        << "buffer " << i << ", roles " << testing::PrintToString(roles) << ", shifted " << shifted;
  }
}

TEST(UserReduction, KeepsOrderAtAnySizeAlignmentAndAliasing) {
  for (const std::int64_t size : {1, 8, 12, 64, 8192, 8193, 20000}) {
    const UserOperator user{mix_elements, &size, size, true};
    for (const std::int64_t count : {std::int64_t{0}, std::int64_t{1}, 45000 / size}) {
      SCOPED_TRACE(testing::Message() << count << " elements of " << size << " bytes");
      for (const auto& roles : {std::array{0, 1, 2}, {0, 1, 0}, {0, 1, 1}, {0, 0, 0}}) {
        for (const int shifted : {0, 1, 2, 4, 7})
          check(user_reduction(user), count * size, roles, shifted);
      }
    }
  }
}

TEST(UserReduction, ReportsCommutativityAndIsNeverExact) {
  for (const bool commutative : {false, true}) {
    const UserOperator user{mix_elements, nullptr, 4, commutative};
    EXPECT_EQ(user_reduction(user).commutative, commutative);
    EXPECT_FALSE(user_reduction(user).exact);
  }
}

using Logicals = std::array<int, 4>;

Logicals reduce(const Reduction& reduction, Logicals left, Logicals right) {
  reduction(reinterpret_cast<const std::byte*>(&left), reinterpret_cast<const std::byte*>(&right),
            reinterpret_cast<std::byte*>(&left), sizeof left);
  return left;
}

TEST(FortranLogical, GivesTheValuesInForceAtTheCall) {
  long yes = 1;
  long no = 0;
  const LogicalValues values{&yes, &no};
  const Reduction both = fortran_and(values);
  const Reduction either = fortran_or(values);
  EXPECT_EQ(reduce(both, {0, 0, 5, 2}, {0, 1, 0, 4}), (Logicals{0, 0, 0, 1}));
  EXPECT_EQ(reduce(either, {0, 0, 5, 2}, {0, 1, 0, 4}), (Logicals{0, 1, 1, 1}));
  yes = -1;
  no = 2;
  EXPECT_EQ(reduce(both, {2, 2, -1, -1}, {0, -1, 2, 1}), (Logicals{2, 2, 2, -1}));
  EXPECT_EQ(reduce(either, {2, 2, -1, -1}, {0, -1, 2, 1}), (Logicals{2, -1, -1, -1}));
}

}  // namespace
}  // namespace icc::core
