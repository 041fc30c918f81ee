// The predefined operators on the predefined datatypes.
#pragma once

#include <mpi.h>

#include <optional>

#include "icc/mpi/types/datatype.h"
#include "icc/ops/builtin.h"

namespace icc::core {

inline std::optional<Operator> number_operator(MPI_Op op) {
  if (op == MPI_SUM) return Operator::sum;
  if (op == MPI_MAX) return Operator::max;
  if (op == MPI_MIN) return Operator::min;
  if (op == MPI_PROD) return Operator::prod;
  if (op == MPI_LAND) return Operator::land;
  if (op == MPI_LOR) return Operator::lor;
  if (op == MPI_LXOR) return Operator::lxor;
  if (op == MPI_BAND) return Operator::band;
  if (op == MPI_BOR) return Operator::bor;
  if (op == MPI_BXOR) return Operator::bxor;
  return std::nullopt;
}

inline bool is_null_operator(MPI_Op op) { return op == MPI_OP_NULL || op == MPI_Op{}; }

inline bool is_user_operator(MPI_Op op) {
  return !number_operator(op) && op != MPI_MINLOC && op != MPI_MAXLOC && op != MPI_REPLACE &&
         op != MPI_NO_OP && !is_null_operator(op);
}

// Empty unless the MPI standard defines the operator on the type, read as one of `family`. The
// kernel is null if C++ has no portable type for the number, and its context may be `type`.
// In MPI_MINLOC and MPI_MAXLOC a NaN beats any number; equal values, and two NaNs, give the lower
// index.
std::optional<Reduction> predefined_reduction(MPI_Op handle, const HostType& type, Family family);

}  // namespace icc::core
