#include "icc/groups/topology.h"

#include <algorithm>
#include <unordered_map>

namespace icc::core {

Topology::Topology(Network network, const std::vector<int>& sides, int ranks_per_node)
    : network_(network) {
  const Medium medium = network == Network::mesh    ? Medium::links
                        : network == Network::torus ? Medium::ring
                                                    : Medium::switched;
  if (ranks_per_node > 1 || network == Network::nodes)
    axes_.push_back({ranks_per_node, Medium::memory});
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    axes_.push_back({*side, medium});
    nodes_ *= *side;
  }
  if (axes_.size() == 1) axes_.push_back({1, medium});
}

Topology::Topology(Network network, int rows, int columns)
    : Topology(network == Network::nodes ? Topology(network, std::vector{rows}, columns)
                                         : Topology(network, std::vector{rows, columns})) {}

Topology Topology::placed(Network network, const std::vector<int>& sides,
                          const std::vector<int>& node_of_rank) {
  std::unordered_map<int, int> counts;
  int most = 1;
  for (const int node : node_of_rank) most = std::max(most, ++counts[node]);
  Topology topology(network, sides, most);
  counts.clear();
  for (const int node : node_of_rank)
    topology.cells_.push_back(std::int64_t{node} * most + counts[node]++);
  return topology;
}

Topology Topology::of_nodes(const std::vector<int>& node_labels) {
  std::unordered_map<int, int> numbers;
  std::vector<int> node_of_rank;
  node_of_rank.reserve(node_labels.size());
  for (const int label : node_labels)
    node_of_rank.push_back(numbers.try_emplace(label, std::ssize(numbers)).first->second);
  return placed(Network::nodes, {static_cast<int>(numbers.size())}, node_of_rank);
}

int Topology::coordinate(int rank, int axis) const {
  std::int64_t cell = cell_of(rank);
  for (const MachineAxis& inner : axes().first(axis)) cell /= inner.length;
  return static_cast<int>(cell % axes_[axis].length);
}

}  // namespace icc::core
