// Finds steps of one rank that could touch the same bytes at once, whatever the timing.
#pragma once

#include "icc/schedule/schedule.h"

namespace icc::core {

// Throws a Flaw. Also rejects two messages of a round to or from one peer.
void check_for_races(const Schedule& schedule);

}  // namespace icc::core
