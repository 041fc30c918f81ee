// What icc-plan prints: the candidates, the winner, and what planning costs.
#pragma once

#include <ostream>

#include "tools/plan/call.h"

namespace icc::plan {

void print_candidates(const Call& call, const core::Candidate& winner, std::ostream& out);

}  // namespace icc::plan
