// Finds which socket and last-level cache a process runs on, from what the kernel says of its
// cores.
#pragma once

#include <sched.h>

#include <cstdint>
#include <string>

#include "icc/groups/topology.h"

namespace icc::core {

// A process that may move between sockets or caches has the label -1 for them, so unbound ranks
// make one group. So has one whose kernel does not say.
struct BoundCores {
  static BoundCores find(const cpu_set_t& cores,
                         const std::string& directory = "/sys/devices/system/cpu");

  Locality locality{-1, -1};
  std::int64_t cache_bytes = 0;  // Of all the last-level caches that it may use.
};

}  // namespace icc::core
