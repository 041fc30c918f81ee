// AND, OR and XOR on Fortran's default logicals, whose two values depend on the Fortran compiler.
#pragma once

#include "icc/ops/reduction.h"

namespace icc::core {

// Read at each reduction, so a program may set them at any time. An operand that equals neither
// counts as true unless it is zero.
struct LogicalValues {
  const long* true_value;
  const long* false_value;
};

// Elements have the size of an int. The reduction points at `values`, which must outlive it.
Reduction fortran_and(const LogicalValues& values);
Reduction fortran_or(const LogicalValues& values);
Reduction fortran_xor(const LogicalValues& values);
Reduction fortran_and(const LogicalValues&& values) = delete;
Reduction fortran_or(const LogicalValues&& values) = delete;
Reduction fortran_xor(const LogicalValues&& values) = delete;

}  // namespace icc::core
