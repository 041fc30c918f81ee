// The time that no algorithm can beat. docs/reference/icc-mesh.md gives the argument.
#pragma once

#include <optional>

#include "tools/plan/call.h"

namespace icc::plan {

// None if some nodes have no rank, since messages may then pass through them.
std::optional<double> bound_seconds(const Call& call);

}  // namespace icc::plan
