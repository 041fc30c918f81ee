// Measures what a rank spends on a call before any byte moves.
#pragma once

#include <ostream>

#include "tools/plan/call.h"

namespace icc::plan {

void print_timing(const Call& call, std::ostream& out);

}  // namespace icc::plan
