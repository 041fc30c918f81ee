// Reductions' results: the order of operands, signs, NaNs, overflow, rounding and gaps.
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <thread>
#include <vector>

#include "tests/backend/known_faults/fixture.h"
#include "tests/backend/layouts.h"

namespace icc::test::known_faults {
namespace {

using namespace std::chrono_literals;

void concatenate(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<std::array<int, 2>*>(in);
  auto* right = static_cast<std::array<int, 2>*>(inout);
  for (int i = 0; i < *count; ++i) {
    right[i] = {left[i][0] * right[i][1] + right[i][0], left[i][1] * right[i][1]};
  }
}

TEST_F(AnyRanks, ReduceScatterKeepsRankOrder) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(concatenate, 0, &op);
  std::array expected = {0, 1};
  for (int digit = 1; digit <= size; ++digit)
    expected = {expected[0] * 10 + digit, expected[1] * 10};
  std::vector digits(size, std::array{rank + 1, 10});
  std::array result = {0, 0};
  MPI_Reduce_scatter_block(digits.data(), result.data(), 1, MPI_2INT, op, world);
  EXPECT_EQ(result, expected);
  MPI_Reduce_scatter_block(MPI_IN_PLACE, digits.data(), 1, MPI_2INT, op, world);
  EXPECT_EQ(digits[0], expected);
  MPI_Op_free(&op);
}

template <class T>
void expect_unsigned_order(MPI_Datatype type) {
  constexpr T kMost = std::numeric_limits<T>::max();
  const std::vector<T> mine = {world_rank() == 0 ? T{5} : kMost};
  EXPECT_EQ(allreduce(mine, type, MPI_MIN)[0], T{5});
  EXPECT_EQ(allreduce(mine, type, MPI_MAX)[0], world_size() > 1 ? kMost : T{5});
}

TEST_F(AnyRanks, UnsignedTypesCompareAsUnsigned) {
  expect_unsigned_order<unsigned char>(MPI_UNSIGNED_CHAR);
  expect_unsigned_order<unsigned short>(MPI_UNSIGNED_SHORT);
  expect_unsigned_order<unsigned>(MPI_UNSIGNED);
  expect_unsigned_order<unsigned long>(MPI_UNSIGNED_LONG);
  expect_unsigned_order<unsigned long long>(MPI_UNSIGNED_LONG_LONG);
  expect_unsigned_order<std::uint8_t>(MPI_UINT8_T);
  expect_unsigned_order<std::uint16_t>(MPI_UINT16_T);
  expect_unsigned_order<std::uint32_t>(MPI_UINT32_T);
  expect_unsigned_order<std::uint64_t>(MPI_UINT64_T);
}

TEST_F(AnyRanks, NegativeZeroIsTheLesserZero) {
  if (size == 1) return;
  for (const int negative : {0, 1}) {
    const std::vector zeros(33, rank % 2 == negative ? -0.0 : 0.0);
    for (const double least : allreduce(zeros, MPI_DOUBLE, MPI_MIN))
      EXPECT_TRUE(std::signbit(least));
    for (const double most : allreduce(zeros, MPI_DOUBLE, MPI_MAX))
      EXPECT_FALSE(std::signbit(most));
  }
}

TEST_F(AnyRanks, NanSurvivesFromAnyRank) {
  for (int source = 0; source < size; ++source) {
    const std::vector values(33, rank == source ? NAN : static_cast<float>(rank + 1));
    for (const float most : allreduce(values, MPI_FLOAT, MPI_MAX)) EXPECT_TRUE(std::isnan(most));
  }
}

TEST_F(TwoRanks, NarrowSumsWrap) {
  using Bytes = std::vector<std::uint8_t>;
  using Shorts = std::vector<std::int16_t>;
  EXPECT_EQ(allreduce(Bytes(67, rank == 0 ? 200 : 100), MPI_UINT8_T, MPI_SUM), Bytes(67, 44));
  EXPECT_EQ(allreduce(Shorts(67, 20000), MPI_INT16_T, MPI_SUM), Shorts(67, -25536));
}

TEST_F(AnyRanks, RoundingIsTheSameOnEveryRankWhoeverIsLate) {
  const std::vector mine = {std::array{1e16, 1.0, -1e16, 1.0}[rank % 4]};
  const double first = allreduce(mine, MPI_DOUBLE, MPI_SUM)[0];
  for (int late = 0; late < size; ++late) {
    if (rank == late) std::this_thread::sleep_for(2ms);
    double theirs = allreduce(mine, MPI_DOUBLE, MPI_SUM)[0];
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&theirs, 1, MPI_DOUBLE, late, world, &request);
    host_wait(request);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(theirs), std::bit_cast<std::uint64_t>(first));
  }
}

void add_ends(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < 3 * *count; ++i) {
    if (i % 3 != 1) static_cast<int*>(inout)[i] += static_cast<int*>(in)[i];
  }
}

TEST_F(TwoRanks, UserSumLeavesTheGapsAlone) {
  Layout layout = strided(2, 1, 2);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_ends, 1, &op);
  const Ints mine = {1, -7, 2, 3, -7, 4};
  Ints result(6, -1);
  MPI_Allreduce(mine.data(), result.data(), 2, layout.type, op, world);
  EXPECT_EQ(result, (Ints{2, -1, 4, 6, -1, 8}));
  MPI_Op_free(&op);
  MPI_Type_free(&layout.type);
}

}  // namespace
}  // namespace icc::test::known_faults
