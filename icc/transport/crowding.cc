#include "icc/transport/crowding.h"

#include <sched.h>

namespace icc::core {

bool is_crowded(const OwnedComm& node) {
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  cpu_set_t cores = own;
  int rivals = 0;
  for (const cpu_set_t& other : host_allgather(own, node.get())) {
    cpu_set_t both;
    CPU_AND(&both, &own, &other);
    if (CPU_COUNT(&both) == 0) continue;
    CPU_OR(&cores, &cores, &other);
    ++rivals;
  }
  return rivals > CPU_COUNT(&cores);
}

}  // namespace icc::core
