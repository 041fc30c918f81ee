#include "icc/groups/topology.h"

#include <algorithm>
#include <unordered_map>

namespace icc::core {

Topology Topology::of_nodes(const std::vector<int>& node_labels) {
  Topology topology(Network::nodes, 0, 0);
  std::unordered_map<int, Seat> next_seat;
  for (const int label : node_labels) {
    const auto [entry, is_new] = next_seat.try_emplace(label, Seat{topology.rows_, 0});
    if (is_new) ++topology.rows_;
    topology.seats_.push_back(entry->second);
    topology.columns_ = std::max(topology.columns_, ++entry->second.column);
  }
  return topology;
}

}  // namespace icc::core
