// The data of the cases that sum every rank's vector to one number, and the check of that number.
#pragma once

#include <string>

#include "benchmarks/collectives/operands.h"

namespace icc::bench {

// Fills the input with values of either sign, full precision and varied size, since the speed of
// an exact sum may depend on them. Spoils the total, which is the output's first element.
void prepare_total(const Operands& operands, int seed);

// Empty if the total is correctly rounded or, unless `exact`, within a plain loop's error bound.
std::string find_wrong_total(const Operands& operands, int seed, bool exact);

}  // namespace icc::bench
