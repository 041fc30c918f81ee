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

// MPICH 4.0 compares unsigned numbers as if they had signs, and Open MPI 4's sums of short integers
// saturate. So each operator is tried once on each integer type, on enough to reach vector code.
void check_host_operator(MPI_Op op, const TypeFacts& element) {
  const std::optional<Operator> builtin = builtin_for(op);
  if (!builtin || element.number == nullptr || element.family == Family::real) return;
  const unsigned bit = 1U << static_cast<int>(*builtin);
  if ((element.trusted_operators->load(std::memory_order_relaxed) & bit) != 0) return;
  using Sample = std::array<std::byte, 264>;
  alignas(8) Sample in{};
  alignas(8) Sample hosts{};
  for (std::size_t index = 0; index < in.size(); ++index) {
    in[index] = static_cast<std::byte>(151 * index + 7);
    hosts[index] = static_cast<std::byte>(index * index + 100);
  }
  Sample ours = hosts;
  const auto count = static_cast<int>(std::ssize(in) / element.size);
  combine(op, element, in.data(), ours.data(), count);
  check(MPI_Reduce_local(in.data(), hosts.data(), count, element.handle, op));
  if (hosts != ours) {
    throw Failure(
        MPI_ERR_OP,
        "this MPI gets the operator wrong on " + name_of(element.handle) +
            ", and the region needs its one-sided calls; use int or long, or a newer MPI");
  }
  *element.trusted_operators |= bit;
}

void combine(MPI_Op op, const TypeFacts& element, const std::byte* in, std::byte* inout,
             std::int64_t count) {
  if (element.number != nullptr)
    return iCC_detail_combine(*builtin_for(op), element.number, in, inout, count);
  check(MPI_Reduce_local(in, inout, static_cast<int>(count), element.handle, op));
}

}  // namespace icc::gmr
