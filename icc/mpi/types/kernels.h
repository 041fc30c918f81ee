// The predefined operators on the predefined datatypes.
#pragma once

#include "icc/mpi/types/datatype.h"
#include "icc/ops/builtin.h"

namespace icc::core {

// Whether the MPI standard defines the operator for the family.
bool is_defined(Operator op, Family family);

// For an operator that is defined. The kernel is null if C++ has no portable type for the number.
Reduction number_reduction(Operator op, Number number);

// MPI_MINLOC for Operator::min and MPI_MAXLOC for Operator::max, with a null kernel as above. A NaN
// beats any number; equal values, and two NaNs, give the lower index. It points at `pair`.
Reduction location_reduction(Operator op, const HostType& pair);

}  // namespace icc::core
