// Runs a scenario on real ranks, and compares the outcome with a serial computation.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "icc/runtime/communicator.h"
#include "tests/collectives/scenario.h"

namespace icc::core {

using Variables = std::initializer_list<std::pair<const char*, std::string>>;

// Collective. The variables are set only while the world starts.
std::unique_ptr<World> world_with(Variables variables);

// Elements are 8 bytes. Returns what is wrong on this rank, if anything.
std::string run_and_compare(Communicator& comm, const Scenario& scenario);

// The sum of one value from each rank.
std::int64_t sum_over(Communicator& comm, std::int64_t value);

}  // namespace icc::core
