// The listing for programs to read. docs/reference/icc-plan.md gives the format.
#pragma once

#include <span>
#include <string>

#include "tools/plan/call.h"

namespace icc::plan {

std::string json_of(std::span<const Call> calls);  // They differ only in length.

}  // namespace icc::plan
