// Whether a rank must share its cores with more ranks than there are cores.
#pragma once

#include <sched.h>

#include <cstddef>
#include <span>

namespace icc::core {

// Where a process may run. Containers and faked nodes can share one kernel, and so its cores.
struct Affinity {
  static Affinity of_this_process();

  std::size_t kernel;
  cpu_set_t cores;
};

bool is_oversubscribed(const Affinity& own, std::span<const Affinity> all);  // `own` is among them.

}  // namespace icc::core
