// The machine that the flags describe.
#pragma once

#include "icc/groups/topology.h"
#include "icc/runtime/settings/settings.h"
#include "tools/plan/flags.h"

namespace icc::plan {

struct DescribedMachine {
  core::TopologySetting setting;  // With its sides, and its ranks on each node.
  core::Topology topology;
  bool is_placed = false;  // By a file.
  core::NodeTopology node{};
};

// The flags win over the settings. Throws a Failure that names the bad flag.
DescribedMachine describe_machine(const Flags& flags, const core::Settings& settings);

}  // namespace icc::plan
