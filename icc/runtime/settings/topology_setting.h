// ICC_TOPOLOGY: its grammar, which the tools share, and the machine that it describes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "icc/groups/topology.h"

namespace icc::core {

inline constexpr std::string_view kTopologyForms =
    "auto, flat, flat:N, nodes:NxC (N nodes of C ranks), or mesh:RxC or torus:RxC with one to six "
    "sides, and /N after them for N ranks on each node";

struct TopologySetting {
  Network network = Network::nodes;
  std::vector<int> sides{};  // Outermost first. None if the job's ranks decide.
  int ranks_per_node = 0;    // 0 if it is not given.

  bool has_links() const { return network == Network::mesh || network == Network::torus; }
  int points() const;  // The product of the sides.
  int least_ranks() const { return points() * (ranks_per_node > 0 ? ranks_per_node : 1); }
  std::string text() const;

  bool operator==(const TopologySetting&) const = default;
};

TopologySetting parse_topology(std::string_view text);  // Trimmed, and in lower case.

// The machine of a job whose ranks were `found` on those nodes. Throws a Failure that lists shapes
// that would fit.
Topology declared_topology(const TopologySetting& setting, const Topology& found);

// The most compact shape of the same kind, and with as many sides, that has so many points.
TopologySetting compact_shape(TopologySetting like, int points);

}  // namespace icc::core
