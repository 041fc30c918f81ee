// Datatypes, operators, and the collectives that reduce.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <type_traits>

#include "tests/capi/fixture.h"

namespace icc::test {
namespace {

class Reductions : public Interface {
 protected:
  template <typename T>
  std::vector<T> allreduce(std::vector<T> mine, iCC_g_Datatype type, iCC_g_Op op) {
    std::vector<T> result(mine.size());
    EXPECT_OK(iCC_g_Allreduce(mine.data(), result.data(), std::ssize(mine), type, op, world));
    return result;
  }

  // Compares the handle, and its function, with `combine`. The length leaves a vector tail.
  template <typename T>
  void check(iCC_g_Datatype type, iCC_g_Op op, iCC_g_Uop* function, T (*combine)(T, T)) {
    long count = 67;
    const auto input = [&](int owner) {
      std::vector<T> values(count);
      for (int i = 0; i < count; ++i) values[i] = static_cast<T>((i * 5 + owner * 3) % 11 - 4);
      return values;
    };
    std::vector<T> expected = input(0);
    std::vector<T> applied = input(0);
    for (int other = 1; other < size; ++other) {
      std::vector<T> operand = input(other);
      std::ranges::transform(expected, operand, expected.begin(), combine);
      function(operand.data(), applied.data(), &count, &type);
    }
    EXPECT_EQ(applied, expected);
    EXPECT_EQ(allreduce(input(rank), type, op), expected);
    std::vector<T> later = input(rank);
    iCC_g_Request request = iCC_g_REQUEST_NULL;
    EXPECT_OK(iCC_g_Iallreduce(in_place, later.data(), count, type, op, world, &request));
    EXPECT_OK(iCC_g_Wait(&request));
    EXPECT_EQ(later, expected);
    EXPECT_EQ(op->uop, function);
    EXPECT_EQ(op->commute, TRUE);
  }

  template <typename T>
  static T high(T a, T b) {
    return std::max(a, b);
  }
  template <typename T>
  static T low(T a, T b) {
    return std::min(a, b);
  }
  template <typename T>
  static T sum(T a, T b) {
    return a + b;
  }
  template <typename T>
  static T product(T a, T b) {
    if constexpr (std::is_unsigned_v<T>) return std::uint64_t{a} * b;  // An int could overflow.
    return a * b;
  }
  template <typename T>
  static T both(T a, T b) {
    return a & b;
  }
  template <typename T>
  static T either(T a, T b) {
    return a | b;
  }
  template <typename T>
  static T just_one(T a, T b) {
    return a ^ b;
  }

  template <typename T>
  void check_integers(iCC_g_Datatype type) {
    check(type, iCC_g_IMAX, iCC_ihigh, high<T>);
    check(type, iCC_g_IMIN, iCC_ilow, low<T>);
    check(type, iCC_g_ISUM, iCC_isum, sum<T>);
    check(type, iCC_g_IPROD, iCC_iprod, product<T>);
    check(type, iCC_g_BAND, iCC_iand, both<T>);
    check(type, iCC_g_BOR, iCC_ior, either<T>);
    check(type, iCC_g_BXOR, iCC_ixor, just_one<T>);
  }
};

TEST_F(Reductions, DatatypeAndOperatorFields) {
  Longs names;
  Longs sizes;
  for (iCC_g_Datatype type :
       {iCC_g_INT, iCC_g_LONG, iCC_g_FLOAT, iCC_g_DOUBLE, iCC_g_BYTE, iCC_g_CHAR, iCC_g_LOGICAL}) {
    names.push_back(type->datatype_name);
    sizes.push_back(type->size);
  }
  EXPECT_EQ(names, counting<long>(7, 1));
  EXPECT_EQ(sizes, (Longs{4, 8, 4, 8, 1, 1, 4}));
  EXPECT_EQ(iCC_g_DSUM->datatype_name, iCC_g_DOUBLEenum);
  EXPECT_EQ(iCC_g_SMAX->datatype_name, iCC_g_FLOATenum);
  EXPECT_EQ(iCC_g_IMIN->datatype_name, iCC_g_INTenum);
  EXPECT_EQ(iCC_g_LOR->datatype_name, iCC_g_LOGICALenum);
}

TEST_F(Reductions, EveryNumericOperator) {
  check(iCC_g_DOUBLE, iCC_g_DMAX, iCC_dhigh, high<double>);
  check(iCC_g_DOUBLE, iCC_g_DMIN, iCC_dlow, low<double>);
  check(iCC_g_DOUBLE, iCC_g_DSUM, iCC_dsum, sum<double>);
  check(iCC_g_DOUBLE, iCC_g_DPROD, iCC_dprod, product<double>);
  check(iCC_g_FLOAT, iCC_g_SMAX, iCC_shigh, high<float>);
  check(iCC_g_FLOAT, iCC_g_SMIN, iCC_slow, low<float>);
  check(iCC_g_FLOAT, iCC_g_SSUM, iCC_ssum, sum<float>);
  check(iCC_g_FLOAT, iCC_g_SPROD, iCC_sprod, product<float>);
  check_integers<int>(iCC_g_INT);
  check_integers<long>(iCC_g_LONG);
  check(iCC_g_BYTE, iCC_g_BAND, iCC_iand, both<std::uint8_t>);
  check(iCC_g_BYTE, iCC_g_BOR, iCC_ior, either<std::uint8_t>);
  check(iCC_g_BYTE, iCC_g_BXOR, iCC_ixor, just_one<std::uint8_t>);
}

TEST_F(Reductions, IntegersOfEveryWidthAndSign) {
  check_integers<std::int8_t>(iCC_g_INT8);
  check_integers<std::int16_t>(iCC_g_INT16);
  check_integers<std::int32_t>(iCC_g_INT32);
  check_integers<std::int64_t>(iCC_g_INT64);
  check_integers<std::uint8_t>(iCC_g_UINT8);
  check_integers<std::uint16_t>(iCC_g_UINT16);
  check_integers<std::uint32_t>(iCC_g_UINT32);
  check_integers<std::uint64_t>(iCC_g_UINT64);

  EXPECT_ERROR(DATATYPE_MISMATCH,
               iCC_g_Allreduce(nullptr, nullptr, 0, iCC_g_BYTE, iCC_g_ISUM, world));
  EXPECT_TRUE(std::string_view(iCC_g_Error_detail()).ends_with("iCC_g_LONG or iCC_g_UINT8"));
  iCC_g_Op op = iCC_g_OP_NULL;
  ASSERT_OK(iCC_g_Op_create(iCC_ihigh, iCC_g_UINT16, TRUE, &op));
  using Shorts = std::vector<std::uint16_t>;
  EXPECT_EQ(allreduce(Shorts(3, rank == 0 ? 40000 : 1), iCC_g_UINT16, op), Shorts(3, 40000));
  EXPECT_ERROR(DATATYPE_MISMATCH, iCC_g_Allreduce(nullptr, nullptr, 0, iCC_g_INT16, op, world));
  EXPECT_TRUE(std::string_view(iCC_g_Error_detail()).ends_with("with iCC_g_UINT16"));
  EXPECT_OK(iCC_g_Op_free(&op));
}

TEST_F(Reductions, LogicalsGiveFortransValues) {
  if (size == 1) GTEST_SKIP();
  for (const int yes : {-1, 1}) {
    iCC_g_F_TRUE = yes;
    const Ints mine = {0, yes, rank == last ? yes : 0};
    EXPECT_EQ(allreduce(mine, iCC_g_LOGICAL, iCC_g_LAND), (Ints{0, yes, 0}));
    EXPECT_EQ(allreduce(mine, iCC_g_LOGICAL, iCC_g_LOR), (Ints{0, yes, yes}));
    EXPECT_EQ(allreduce(mine, iCC_g_LOGICAL, iCC_g_LXOR), (Ints{0, size % 2 * yes, yes}));
    Ints in = {0, 5, 5};
    Ints inout = {0, 0, 2};
    long count = 3;
    iCC_land(in.data(), inout.data(), &count, &iCC_g_LOGICAL);
    EXPECT_EQ(inout, (Ints{0, 0, yes}));
    iCC_lor(in.data(), inout.data(), &count, nullptr);
    EXPECT_EQ(inout, (Ints{0, yes, yes}));
    inout = {3, 0, 2};
    iCC_lxor(in.data(), inout.data(), &count, nullptr);
    EXPECT_EQ(inout, (Ints{yes, yes, 0}));
  }
}

TEST_F(Reductions, SignedZerosNansAndWrapAround) {
  if (size == 1) GTEST_SKIP();
  for (const int negative : {0, 1}) {
    const std::vector<double> zeros(33, rank % 2 == negative ? -0.0 : 0.0);
    for (const double least : allreduce(zeros, iCC_g_DOUBLE, iCC_g_DMIN))
      EXPECT_TRUE(std::signbit(least));
    for (const double most : allreduce(zeros, iCC_g_DOUBLE, iCC_g_DMAX))
      EXPECT_FALSE(std::signbit(most));
  }
  for (int source = 0; source < size; ++source) {
    const std::vector<float> mine(33, rank == source ? NAN : static_cast<float>(rank + 1));
    for (const float most : allreduce(mine, iCC_g_FLOAT, iCC_g_SMAX)) EXPECT_TRUE(std::isnan(most));
  }
  EXPECT_EQ(
      allreduce(Ints(67, rank < 2 ? std::numeric_limits<int>::max() : 0), iCC_g_INT, iCC_g_ISUM),
      Ints(67, -2));
}

TEST_F(Reductions, AllRanksGetTheSameBits) {
  for (const int count : {1, 1000, 100000}) {
    const double mine = rank % 2 == 1 ? 1 : rank % 4 == 0 ? 1e16 : -1e16;
    Longs bits;
    for (const double value : allreduce(std::vector(count, mine), iCC_g_DOUBLE, iCC_g_DSUM)) {
      bits.push_back(std::bit_cast<long>(value));
    }
    EXPECT_TRUE(allreduce(bits, iCC_g_LONG, iCC_g_BAND) == bits);
  }
}

// Joins decimal numbers, each held with ten to the power of its length in the upper half of a long.
long digits(long value, long scale) { return scale << 32 | value; }

void concatenate(void* in, void* inout, long* count, iCC_g_Datatype* type) {
  EXPECT_EQ(*type, iCC_g_LONG);
  for (long i = 0; i < *count; ++i) {
    const long left = static_cast<long*>(in)[i];
    long& right = static_cast<long*>(inout)[i];
    right = left * (right >> 32) + (right & 0xffffffff);
  }
}

long one_to(int length) {
  long value = 0;
  long scale = 1;
  for (int digit = 1; digit <= length; ++digit, scale *= 10) value = value * 10 + digit;
  return digits(value, scale);
}

TEST_F(Reductions, AUserOperatorKeepsRankOrder) {
  iCC_g_Op op = iCC_g_OP_NULL;
  ASSERT_OK(iCC_g_Op_create(concatenate, iCC_g_LONG, FALSE, &op));
  EXPECT_EQ(op->uop, concatenate);
  EXPECT_EQ(op->datatype_name, iCC_g_LONGenum);
  EXPECT_EQ(op->commute, FALSE);
  for (const long count : {1, 5000}) {
    Longs mine(count * size, digits(rank + 1, 10));
    Longs result(count);
    const auto is_all = [&](long value) {
      return std::exchange(result, Longs(count)) == Longs(count, value);
    };
    EXPECT_OK(iCC_g_Allreduce(mine.data(), result.data(), count, iCC_g_LONG, op, world));
    EXPECT_TRUE(is_all(one_to(size)));
    EXPECT_OK(iCC_g_Reduce(mine.data(), result.data(), count, iCC_g_LONG, op, size / 2, world));
    EXPECT_TRUE(is_all(rank == size / 2 ? one_to(size) : 0));
    EXPECT_OK(iCC_g_Scan(mine.data(), result.data(), count, iCC_g_LONG, op, world));
    EXPECT_TRUE(is_all(one_to(rank + 1)));
    EXPECT_OK(iCC_g_Exscan(mine.data(), result.data(), count, iCC_g_LONG, op, world));
    EXPECT_TRUE(is_all(rank > 0 ? one_to(rank) : 0));
    EXPECT_OK(iCC_g_Reduce_scatter_block(mine.data(), result.data(), count, iCC_g_LONG, op, world));
    EXPECT_TRUE(is_all(one_to(size)));
    EXPECT_OK(iCC_g_Reduce_scatter_block(in_place, mine.data(), count, iCC_g_LONG, op, world));
    result.assign(mine.begin(), mine.begin() + count);
    EXPECT_TRUE(is_all(one_to(size)));
  }
  EXPECT_ERROR(DATATYPE_MISMATCH, iCC_g_Allreduce(nullptr, nullptr, 0, iCC_g_INT, op, world));
  EXPECT_OK(iCC_g_Op_free(&op));
  EXPECT_EQ(op, iCC_g_OP_NULL);
}

TEST_F(Reductions, MakingAndFreeingOperators) {
  iCC_g_Op op = iCC_g_OP_NULL;
  EXPECT_ERROR(NULL, iCC_g_Op_create(nullptr, iCC_g_INT, TRUE, &op));
  EXPECT_ERROR(NULL, iCC_g_Op_create(iCC_isum, iCC_g_INT, TRUE, nullptr));
  EXPECT_ERROR(DATATYPE_NULL, iCC_g_Op_create(iCC_isum, iCC_g_DATATYPE_NULL, TRUE, &op));
  EXPECT_ERROR(OP_NULL, iCC_g_Op_free(&op));
  EXPECT_ERROR(ARGUMENT, iCC_g_Op_free(&iCC_g_DSUM));
  ASSERT_OK(iCC_g_Op_create(iCC_isum, iCC_g_LONG, TRUE, &op));
  EXPECT_EQ(allreduce(Longs{(rank + 1L) << 40}, iCC_g_LONG, op), Longs{long{triangle} << 40});
  EXPECT_OK(iCC_g_Op_free(&op));
}

TEST_F(Reductions, ReduceInPlaceIgnoresTheOthersReceiveBuffers) {
  for (const long count : {1, 20000}) {
    Ints values(count, rank + 1);
    const bool root = rank == last;
    EXPECT_OK(iCC_g_Reduce(root ? in_place : values.data(), root ? values.data() : nullptr, count,
                           iCC_g_INT, iCC_g_ISUM, last, world));
    EXPECT_TRUE(values == Ints(count, root ? triangle : rank + 1));
  }
}

TEST_F(Reductions, OneBufferForBothMeansInPlace) {
  int value = rank + 1;
  EXPECT_OK(iCC_g_Allreduce(&value, &value, 1, iCC_g_INT, iCC_g_ISUM, world));
  EXPECT_EQ(value, triangle);
  EXPECT_OK(iCC_g_Scan(&value, &value, 1, iCC_g_INT, iCC_g_ISUM, world));
  EXPECT_EQ(value, triangle * (rank + 1));
}

TEST_F(Reductions, ExscanIgnoresRankZerosReceiveBuffer) {
  int one = 1;
  int before = 0;
  EXPECT_OK(iCC_g_Exscan(&one, rank == 0 ? nullptr : &before, 1, iCC_g_INT, iCC_g_ISUM, world));
  EXPECT_EQ(before, rank);
  EXPECT_OK(iCC_g_Exscan(in_place, &one, 1, iCC_g_INT, iCC_g_ISUM, world));
  EXPECT_EQ(one, std::max(rank, 1));
}

TEST_F(Reductions, ReduceScatterOfUnevenBlocks) {
  Longs counts = counting<long>(size);
  Ints values = counting(triangle - size);
  Ints expected = counting(rank, rank * (rank - 1) / 2);
  for (int& value : expected) value *= size;
  Ints block(rank);
  EXPECT_OK(iCC_g_Reduce_scatter(values.data(), block.data(), counts.data(), iCC_g_INT, iCC_g_ISUM,
                                 world));
  EXPECT_EQ(block, expected);
  EXPECT_OK(iCC_g_Reduce_scatter(values.data(), values.data(), counts.data(), iCC_g_INT, iCC_g_ISUM,
                                 world));
  values.resize(rank);
  EXPECT_EQ(values, expected);
}

}  // namespace
}  // namespace icc::test
