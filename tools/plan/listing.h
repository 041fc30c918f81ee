// What icc-plan prints: the candidates, the winner, and what planning costs.
#pragma once

#include <ostream>
#include <span>
#include <vector>

#include "tools/plan/call.h"

namespace icc::plan {

void print_candidates(const Call& call, const core::Candidate& winner, std::ostream& out);

void print_sweep(std::span<const Call> calls, std::ostream& out);  // Only the winners.

// Every algorithm that can serve the call.
std::vector<core::Candidate> fastest_first(const Call& call, const core::Candidate& winner);

}  // namespace icc::plan
