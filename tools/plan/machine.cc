#include "tools/plan/machine.h"

#include <algorithm>

#include "icc/runtime/settings/placement_file.h"

namespace icc::plan {
namespace {

using namespace core;

void check_size(const TopologySetting& setting, std::int64_t ranks) {
  if (ranks <= kMostRanks) return;
  reject("--topology " + setting.text() + ": use 1 to " + std::to_string(kMostRanks) +
         " ranks in all");
}

// As a job with so many ranks would find it, if they all ran on one node or filled the nodes
// evenly.
TopologySetting with_ranks(TopologySetting setting, int ranks) {
  if (setting.sides.empty()) {
    if (ranks == 0) {
      reject("--topology " + setting.text() + " needs --ranks; add that, or use a shape such as " +
             "mesh:4x8, flat:32 or nodes:4x8");
    }
    return setting.network == Network::flat ? TopologySetting{Network::flat, {ranks}}
                                            : TopologySetting{Network::nodes, {1}, ranks};
  }
  if (ranks == 0 || ranks == setting.least_ranks()) return setting;
  if (setting.has_links() && setting.ranks_per_node == 0 && ranks % setting.points() == 0) {
    setting.ranks_per_node = ranks / setting.points();
    return setting;
  }
  TopologySetting fitting = setting;
  if (setting.network != Network::flat && ranks % setting.points() == 0) {
    fitting.ranks_per_node = ranks / setting.points();
  } else {
    fitting.ranks_per_node = setting.network == Network::nodes ? 1 : 0;
    fitting = compact_shape(fitting, ranks);
  }
  reject(setting.text() + " has " + std::to_string(setting.least_ranks()) + " ranks, not the " +
         std::to_string(ranks) + " of --ranks; " + fitting.text() + " would fit");
}

// Ranks fill the hosts in the file's order.
Topology place(const PlacementFile& file, const TopologySetting& setting, int ranks) {
  if (!file.names_hosts()) {
    check_size(setting, file.size());
    return file.of_ranks(ranks > 0 ? ranks : file.size());
  }
  const int each = setting.ranks_per_node > 0
                       ? setting.ranks_per_node
                       : std::max(1, (ranks + file.size() - 1) / file.size());
  const std::int64_t room = std::int64_t{each} * file.size();
  if (ranks > room) {
    reject("the placement's hosts hold " + std::to_string(room) + " ranks of " + setting.text() +
           "; leave --ranks out");
  }
  check_size(setting, ranks > 0 ? ranks : room);
  const std::vector<std::string> hosts = file.hosts();
  std::vector<std::string> host_of_rank(ranks > 0 ? ranks : room);
  for (std::size_t rank = 0; rank < host_of_rank.size(); ++rank)
    host_of_rank[rank] = hosts[rank / each];
  return file.of_hosts(host_of_rank);
}

DescribedMachine describe_network(const Flags& flags, const Settings& settings) {
  const int ranks =
      flags.ranks.empty() ? 0 : read_flag("--ranks", flags.ranks, [](std::string_view text) {
        return static_cast<int>(parse_integer(text, 1, kMostRanks));
      });
  TopologySetting setting = settings.topology;
  if (flags.topology.empty() && setting == TopologySetting{})
    reject(
        "--topology is missing: use mesh:RxC, torus:AxBxC, flat:N or nodes:NxC, such as mesh:4x8");
  if (!flags.topology.empty()) setting = read_flag("--topology", flags.topology, parse_topology);
  check_size(setting, setting.least_ranks());
  if (!settings.placement_source.empty()) {
    const PlacementFile file(settings.placement_source, settings.placement, setting);
    return {setting, place(file, setting, ranks), true};
  }
  setting = with_ranks(setting, ranks);
  return {setting, {setting.network, setting.sides, std::max(1, setting.ranks_per_node)}};
}

}  // namespace

DescribedMachine describe_machine(const Flags& flags, const Settings& settings) {
  DescribedMachine machine = describe_network(flags, settings);
  machine.node = flags.node_topology.empty()
                     ? settings.node_topology
                     : read_flag("--node-topology", flags.node_topology, parse_node_topology);
  if (!machine.topology.has_memory_axis()) {
    if (!flags.node_topology.empty()) {
      reject("--node-topology needs nodes of several ranks, and " + machine.setting.text() +
             " has none; use a topology such as nodes:1x128 or torus:4x4/128");
    }
    machine.node = {};
  }
  machine.node.apply_to(machine.topology);
  return machine;
}

}  // namespace icc::plan
