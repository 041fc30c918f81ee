// ICC_NODE_TOPOLOGY: the sockets and last-level caches of each node.
#pragma once

#include <string>
#include <string_view>

#include "icc/groups/topology.h"

namespace icc::core {

struct NodeTopology {
  int sockets = 0;  // 0 if the kernel is to say.
  int caches = 1;   // In a socket.
  int cores = 1;    // That share a cache.

  bool is_given() const { return sockets > 0; }
  std::string text() const;

  // If it is given, a node's ranks fill its cores in order, and begin again when all are taken.
  void apply_to(Topology& machine) const;
};

NodeTopology parse_node_topology(std::string_view text);  // Trimmed, and in lower case.

}  // namespace icc::core
