#include "icc/transport/locality.h"

#include <fstream>
#include <optional>
#include <set>

namespace icc::core {
namespace {

std::optional<int> first_number_in(const std::string& path) {
  int number = 0;
  return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

// The kernel lists a core's caches from the innermost outwards.
std::string last_cache_of(const std::string& core) {
  const auto cache = [](int index) { return "/cache/index" + std::to_string(index); };
  int last = 0;
  while (first_number_in(core + cache(last + 1) + "/level")) ++last;
  return cache(last);
}

int only_one(const std::set<int>& labels) { return labels.size() == 1 ? *labels.begin() : -1; }

}  // namespace

BoundCores BoundCores::find(const cpu_set_t& cores, const std::string& directory) {
  BoundCores found;
  std::set<int> sockets;
  std::set<int> caches;  // Each by the first of its cores.
  std::string cache;
  for (int index = 0; index < CPU_SETSIZE; ++index) {
    if (CPU_ISSET(index, &cores) == 0) continue;
    const std::string core = directory + "/cpu" + std::to_string(index);
    if (cache.empty()) cache = last_cache_of(core);
    sockets.insert(first_number_in(core + "/topology/physical_package_id").value_or(-1));
    if (caches.insert(first_number_in(core + cache + "/shared_cpu_list").value_or(-1)).second)
      found.cache_bytes += std::int64_t{first_number_in(core + cache + "/size").value_or(0)} << 10;
  }
  found.locality = {only_one(sockets), only_one(caches)};
  return found;
}

}  // namespace icc::core
