#include "icc/transport/oversubscription.h"

#include <unistd.h>

#include <fstream>
#include <functional>
#include <string>

namespace icc::core {

Affinity Affinity::of_this_process() {
  std::string boot;
  if (!(std::ifstream("/proc/sys/kernel/random/boot_id") >> boot)) {
    boot.resize(256);
    gethostname(boot.data(), boot.size());
  }
  Affinity own{std::hash<std::string>{}(boot), {}};
  if (sched_getaffinity(0, sizeof own.cores, &own.cores) != 0) CPU_ZERO(&own.cores);
  return own;
}

bool is_oversubscribed(const Affinity& own, std::span<const Affinity> all) {
  cpu_set_t cores = own.cores;
  int rivals = 0;
  for (const Affinity& other : all) {
    if (other.kernel != own.kernel) continue;
    cpu_set_t both;
    CPU_AND(&both, &own.cores, &other.cores);
    if (CPU_COUNT(&both) == 0) continue;
    CPU_OR(&cores, &cores, &other.cores);
    ++rivals;
  }
  return rivals > CPU_COUNT(&cores);
}

}  // namespace icc::core
