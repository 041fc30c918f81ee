// The picture of a call: a title, a legend, a panel for each step, and one for the total.
#pragma once

#include <string>

#include "tools/plan/call.h"

namespace icc::plan {

std::string svg_of(const Call& call, const core::Candidate& chosen);

}  // namespace icc::plan
