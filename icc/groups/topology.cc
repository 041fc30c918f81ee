#include "icc/groups/topology.h"

#include <algorithm>
#include <unordered_map>

namespace icc::core {

Topology Topology::of_nodes(const std::vector<int>& node_labels) {
  Topology topology(Network::nodes, 0, 0);
  std::unordered_map<int, Coordinates> next_place;
  for (const int label : node_labels) {
    const auto [entry, is_new] = next_place.try_emplace(label, Coordinates{topology.rows_, 0});
    if (is_new) ++topology.rows_;
    topology.coordinates_.push_back(entry->second);
    topology.columns_ = std::max(topology.columns_, ++entry->second.column);
  }
  return topology;
}

}  // namespace icc::core
