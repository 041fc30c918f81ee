#include "icc/gmr/operators.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "icc/addon/errors.h"

namespace icc::gmr {
namespace {

using namespace addon;
using detail::Operator;

std::optional<Operator> builtin_for(MPI_Op op) {
  // In the order of Operator.
  static const std::array<MPI_Op, 10> kHandles = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_BAND,
                                                  MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
  const auto* const found = std::ranges::find(kHandles, op);
  if (found == kHandles.end()) return {};
  return static_cast<Operator>(found - kHandles.begin());
}

bool applies(MPI_Op op, Family family) {
  const std::optional<Operator> builtin = builtin_for(op);
  if (!builtin) return family == Family::pair && (op == MPI_MINLOC || op == MPI_MAXLOC);
  if (family == Family::signed_integer || family == Family::unsigned_integer) return true;
  if (*builtin <= Operator::prod) return family == Family::real || family == Family::complex;
  if (*builtin <= Operator::max) return family == Family::real;
  return family == (*builtin <= Operator::bxor ? Family::byte : Family::logical);
}

std::string name_of(MPI_Datatype type) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(type, name.data(), &length);
  return name.data();
}

}  // namespace

void check_operator(MPI_Op op, const TypeFacts& element) {
  if (applies(op, element.family)) return;
  throw Failure(MPI_ERR_OP, "the operator is not one that MPI defines on " +
                                name_of(element.handle) + "; pass a predefined one that is");
}

// MPICH 4.0 compares unsigned numbers as if they had signs.
void check_host_operator(MPI_Op op, const TypeFacts& element) {
  if (element.family != Family::unsigned_integer || (op != MPI_MIN && op != MPI_MAX)) return;
  const std::uint64_t largest = ~std::uint64_t{0};
  std::uint64_t maximum = 0;
  check(MPI_Reduce_local(&largest, &maximum, 1, element.handle, MPI_MAX));
  if (maximum != 0) return;
  throw Failure(
      MPI_ERR_OP,
      "this MPI gets the minimum and maximum of " + name_of(element.handle) +
          " wrong, and the region needs its one-sided calls; use a signed type, or a newer MPI");
}

void combine(MPI_Op op, const TypeFacts& element, const std::byte* in, std::byte* inout,
             std::int64_t count) {
  if (element.number != nullptr)
    return iCC_detail_combine(*builtin_for(op), element.number, in, inout, count);
  check(MPI_Reduce_local(in, inout, static_cast<int>(count), element.handle, op));
}

}  // namespace icc::gmr
