#include "tools/plan/links.h"

#include <algorithm>

namespace icc::plan {

using enum Port;

Fabric::Fabric(const core::Topology& topology) : topology_(topology) {
  std::ranges::transform(topology.network_axes(), sides_.begin(), &core::MachineAxis::length);
}

std::vector<Link> Fabric::links() const {
  std::vector<Link> all;
  for (int node = 0; node < nodes(); ++node) {
    if (switched()) all.insert(all.end(), {{node, up}, {node, down}});
    for (const Port port : {east, west, south, north, back, front}) {
      if (!switched() && (closes(sides_[axis_of(port)]) || !wraps({node, port})))
        all.push_back({node, port});
    }
    if (has_memory()) all.push_back({node, memory});
  }
  return all;
}

std::string Fabric::name_of(Link link) const {
  const std::string node = std::to_string(link.node);
  if (link.port == memory) return "within " + node;
  if (link.port == down) return "switch to " + node;
  return node + " to " + (link.port == up ? "switch" : std::to_string(far_end(link)));
}

bool Fabric::wraps(Link link) const {
  const int next = coordinate(link.node, axis_of(link.port)) + step_of(link.port);
  return next < 0 || next == sides_[axis_of(link.port)];
}

int Fabric::far_end(Link link) const {
  const int axis = axis_of(link.port);
  return link.node +
         step_of(link.port) * (wraps(link) ? 1 - sides_[axis] : 1) * nodes_between(axis);
}

bool Fabric::goes_forwards(int from, int to, int length) const {
  return closes(length) ? 2 * ((to - from + length) % length) <= length : from < to;
}

std::vector<Link> Fabric::route(int from_rank, int to_rank) const {
  const int from = node_of(from_rank);
  const int to = node_of(to_rank);
  if (from == to) return {{from, memory}};
  if (switched()) return {{from, up}, {to, down}};
  std::vector<Link> hops;
  int node = from;
  for (int axis = 0; axis < kMostAxesInPicture; ++axis) {
    const int goal = coordinate(to, axis);
    const bool forwards = goes_forwards(coordinate(from, axis), goal, sides_[axis]);
    for (; coordinate(node, axis) != goal; node = far_end(hops.back()))
      hops.push_back({node, static_cast<Port>(2 * axis + (forwards ? 0 : 1))});
  }
  return hops;
}

std::int64_t Load::bytes() const {
  std::int64_t total = 0;
  for (const Share& share : lanes) total += share.bytes;
  return total;
}

Loads::Loads(const Fabric& fabric, std::span<const std::vector<Message>> steps)
    : loads_(static_cast<std::size_t>(fabric.nodes()) * kPorts), takes_part_(fabric.nodes()) {
  for (const std::vector<Message>& step : steps) {
    for (const Message& message : step) {
      takes_part_[fabric.node_of(message.from)] = takes_part_[fabric.node_of(message.to)] = true;
      const std::vector<Link> route = fabric.route(message.from, message.to);
      for (const Link link : route) {
        Load::Share& share = loads_[index_of(link)].lanes[message.lane];
        share.bytes += message.bytes;
        share.used = true;
      }
      loads_[index_of(route.back())].lanes[message.lane].delivers = true;
    }
  }
  for (const Link link : fabric.links()) {
    if (link.port != memory) busiest_ = std::max(busiest_, on(link).bytes());
  }
}

}  // namespace icc::plan
