// Operators on datatypes, against serial references.
#include "icc/mpi/types/operator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <vector>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

using Ops = std::vector<MPI_Op>;
using Types = std::initializer_list<MPI_Datatype>;

// Reduces in place, at an odd address.
template <typename T>
T reduce(MPI_Op op, MPI_Datatype type, const T& left, T right) {
  std::array<std::byte, 1 + 2 * sizeof(T)> bytes{};
  std::byte* second = &bytes[1 + sizeof(T)];
  std::memcpy(&bytes[1], &left, sizeof left);
  std::memcpy(second, &right, sizeof right);
  const HostOperator host(op, type);
  host.reduction()(&bytes[1], second, second, sizeof(T));
  std::memcpy(&right, second, sizeof right);
  return right;
}

template <typename T>
T reference(MPI_Op op, T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (op == MPI_BAND) return a & b;
    if (op == MPI_BOR) return a | b;
    if (op == MPI_BXOR) return a ^ b;
    if (op == MPI_LAND) return a != 0 && b != 0;
    if (op == MPI_LOR) return a != 0 || b != 0;
    if (op == MPI_LXOR) return (a != 0) != (b != 0);
  }
  if constexpr (std::is_arithmetic_v<T>) {
    if (op == MPI_MIN) return std::min(a, b);
    if (op == MPI_MAX) return std::max(a, b);
  }
  return op == MPI_SUM ? a + b : a * b;
}

// The operators in `defined` must match the reference, and all others must go to the host.
template <typename T>
void check(Types types, const Ops& defined, std::array<T, 3> values = {0, 5, static_cast<T>(-3)}) {
  for (MPI_Datatype type : types) {
    for (MPI_Op op : {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_LAND,
                      MPI_LOR, MPI_LXOR, MPI_MINLOC, MPI_MAXLOC, MPI_REPLACE, MPI_NO_OP}) {
      const bool is_defined = std::ranges::count(defined, op) != 0;
      ASSERT_EQ(HostOperator(op, type).is_taken(), is_defined) << type << " " << op;
      for (int i = 0; is_defined && i < 9; ++i) {
        const T a = values[i / 3];
        const T b = values[i % 3];
        ASSERT_TRUE(reduce(op, type, a, b) == reference(op, a, b)) << type << " " << op;
      }
    }
  }
}

TEST(HostOperator, Integers) {
  Ops ops{MPI_BAND, MPI_BOR, MPI_BXOR};
  check<std::uint8_t>({MPI_BYTE}, ops);
  ops.insert(ops.end(), {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX});
  MPI_Datatype nine_digits = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_integer(9, &nine_digits);
  check<std::int8_t>({MPI_INTEGER1}, ops);
  check<std::int16_t>({MPI_INTEGER2}, ops);
  check<std::int32_t>({MPI_INTEGER, MPI_INTEGER4, nine_digits}, ops);
  check<std::int64_t>({MPI_INTEGER8, MPI_AINT, MPI_OFFSET, MPI_COUNT}, ops);
  ops.insert(ops.end(), {MPI_LAND, MPI_LOR, MPI_LXOR});
  check<char>({MPI_CHAR}, ops);
  check<std::int8_t>({MPI_SIGNED_CHAR, MPI_INT8_T}, ops);
  check<std::int16_t>({MPI_SHORT, MPI_INT16_T}, ops);
  check<std::int32_t>({MPI_INT, MPI_INT32_T}, ops);
  check<std::int64_t>({MPI_LONG, MPI_LONG_LONG, MPI_INT64_T}, ops);
  check<std::uint8_t>({MPI_UNSIGNED_CHAR, MPI_UINT8_T}, ops);
  check<std::uint16_t>({MPI_UNSIGNED_SHORT, MPI_UINT16_T}, ops, {0, 5, 40000});
  check<std::uint32_t>({MPI_UNSIGNED, MPI_UINT32_T}, ops);
  check<std::uint64_t>({MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T}, ops);
}

TEST(HostOperator, LogicalsAndText) {
  const Ops ops{MPI_LAND, MPI_LOR, MPI_LXOR};
  check<std::uint8_t>({MPI_C_BOOL, MPI_CXX_BOOL}, ops);
  check<int>({MPI_LOGICAL}, ops);
  check<char>({MPI_CHARACTER, MPI_WCHAR, MPI_PACKED}, {});
}

TEST(HostOperator, RealAndComplexNumbers) {
  MPI_Datatype real = MPI_DATATYPE_NULL;
  MPI_Datatype complex = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
  MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &complex);
  Ops ops{MPI_SUM, MPI_PROD};
  check<std::complex<float>>(
      {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8, complex}, ops,
      {{{1, 2}, {-3, 5}, {0, 7}}});
  check<std::complex<double>>(
      {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16}, ops,
      {{{1, 2}, {-3, 5}, {0, 7}}});
  check<std::complex<long double>>({MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX}, ops,
                                   {{{1, 2}, {-3, 5}, {0, 7}}});
  ops.insert(ops.end(), {MPI_MIN, MPI_MAX});
  check<float>({MPI_FLOAT, MPI_REAL, MPI_REAL4}, ops);
  check<double>({MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8, real}, ops);
  check<long double>({MPI_LONG_DOUBLE}, ops);
}

TEST(HostOperator, LongDoubleOrdersZerosAndKeepsNans) {
  for (const long double zero : {0.0L, -0.0L}) {
    EXPECT_TRUE(std::signbit(reduce(MPI_MIN, MPI_LONG_DOUBLE, zero, -zero)));
    EXPECT_FALSE(std::signbit(reduce(MPI_MAX, MPI_LONG_DOUBLE, zero, -zero)));
  }
  EXPECT_TRUE(std::isnan(reduce<long double>(MPI_MIN, MPI_LONG_DOUBLE, NAN, 1)));
  EXPECT_TRUE(std::isnan(reduce<long double>(MPI_MAX, MPI_LONG_DOUBLE, 1, NAN)));
}

template <typename Value, typename Index = int>
void check_locations(MPI_Datatype type) {
  struct [[gnu::packed]] Pair {
    Value value;
    Index index;
  };
  const auto gives = [&](MPI_Op op, Pair a, Pair b, Pair expected) {
    const auto matches = [&](Pair got) {
      return got.index == expected.index &&
             (got.value == expected.value || (std::isnan(got.value) && std::isnan(expected.value)));
    };
    return matches(reduce(op, type, a, b)) && matches(reduce(op, type, b, a));
  };
  EXPECT_TRUE(gives(MPI_MINLOC, {-2, 9}, {3, 1}, {-2, 9}));
  EXPECT_TRUE(gives(MPI_MAXLOC, {-2, 1}, {3, 9}, {3, 9}));
  EXPECT_TRUE(gives(MPI_MINLOC, {3, 9}, {3, -1}, {3, -1}));
  EXPECT_TRUE(gives(MPI_MAXLOC, {3, 9}, {3, -1}, {3, -1}));
  if constexpr (std::is_floating_point_v<Value>) {
    EXPECT_TRUE(gives(MPI_MINLOC, {NAN, 9}, {3, 1}, {NAN, 9}));
    EXPECT_TRUE(gives(MPI_MAXLOC, {NAN, 9}, {NAN, 1}, {NAN, 1}));
  }
  EXPECT_FALSE(HostOperator(MPI_SUM, type).is_taken());
}

TEST(HostOperator, Locations) {
  check_locations<short>(MPI_SHORT_INT);
  check_locations<int>(MPI_2INT);
  check_locations<int>(MPI_2INTEGER);
  check_locations<long>(MPI_LONG_INT);
  check_locations<float>(MPI_FLOAT_INT);
  check_locations<double>(MPI_DOUBLE_INT);
  check_locations<long double>(MPI_LONG_DOUBLE_INT);
  check_locations<float, float>(MPI_2REAL);
  check_locations<double, double>(MPI_2DOUBLE_PRECISION);
}

TEST(HostOperator, NullHandlesAreTakenAndFail) {
  const auto code_of = [](MPI_Op op, MPI_Datatype type) {
    const HostOperator host(op, type);
    try {
      if (host.is_taken()) host.reduction();
    } catch (const Failure& failure) {
      return failure.code();
    }
    return Code::ok;
  };
  EXPECT_EQ(code_of(MPI_OP_NULL, MPI_INT), Code::op_null);
  EXPECT_EQ(code_of(MPI_SUM, MPI_DATATYPE_NULL), Code::datatype_null);
}

// Where the two ints of an element lie, for the operator below.
std::array<MPI_Aint, 2> fields;

void subtract(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(*type, &lower, &extent);
  for (int i = 0; i < *count; ++i) {
    for (const MPI_Aint field : fields) {
      int& right = *displaced(static_cast<int*>(inout), i * extent + field);
      right = *displaced(static_cast<int*>(in), i * extent + field) - right;
    }
  }
}

void check_user_operator(std::array<MPI_Aint, 2> places, MPI_Aint extent, int count) {
  fields = places;
  MPI_Datatype plain = MPI_DATATYPE_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(2, 1, fields.data(), MPI_INT, &plain);
  MPI_Type_create_resized(plain, fields[0], extent, &type);
  MPI_Type_commit(&type);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(subtract, 0, &op);
  std::vector<int> left(2L * count);
  std::iota(left.begin(), left.end(), 7);
  const std::vector<int> right(left.size(), 7);
  const HostOperator host(op, type);
  auto* out = reinterpret_cast<std::byte*>(left.data());
  host.reduction()(out, reinterpret_cast<const std::byte*>(right.data()), out, 8L * count);
  for (int i = 0; i < 2 * count; ++i) ASSERT_EQ(left[i], i);
  EXPECT_FALSE(host.reduction().commutative);
  EXPECT_FALSE(HostOperator(MPI_SUM, type).is_taken());
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  MPI_Type_free(&plain);
}

TEST(HostOperator, UserOperatorSeesItsOwnLayout) {
  check_user_operator({0, 4}, 8, 3000);
  check_user_operator({40, 44}, 8, 3000);
  check_user_operator({-24, 8}, 48, 3000);
  check_user_operator({16, 8}, -20, 3000);
  check_user_operator({0, 400000}, 4, 3000);
}

TEST(HostOperator, UserOperatorOnAbsoluteAddresses) {
  constexpr MPI_Aint kTerabyte = MPI_Aint{1} << 40;
  check_user_operator({80 * kTerabyte, 81 * kTerabyte}, kTerabyte + 4, 1);
}

}  // namespace
}  // namespace icc::core
