#include "tools/plan/links.h"

#include <algorithm>

namespace icc::plan {

using enum Port;

std::vector<Link> Fabric::links() const {
  std::vector<Link> all;
  for (int node = 0; node < nodes(); ++node) {
    if (switched()) {
      all.insert(all.end(), {{node, up}, {node, down}});
      if (is(core::Network::nodes)) all.push_back({node, memory});
      continue;
    }
    for (const Port port : {east, west, south, north}) {
      const int length = port == east || port == west ? columns() : rows();
      if (closes(length) || !wraps({node, port})) all.push_back({node, port});
    }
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
  const int row = topology_.row_of(link.node);
  const int column = topology_.column_of(link.node);
  return (link.port == east && column == columns() - 1) || (link.port == west && column == 0) ||
         (link.port == south && row == rows() - 1) || (link.port == north && row == 0);
}

int Fabric::far_end(Link link) const {
  const int row = topology_.row_of(link.node) + (link.port == south) - (link.port == north);
  const int column = topology_.column_of(link.node) + (link.port == east) - (link.port == west);
  return (row + rows()) % rows() * columns() + (column + columns()) % columns();
}

bool Fabric::goes_forwards(int from, int to, int length) const {
  return closes(length) ? 2 * ((to - from + length) % length) <= length : from < to;
}

std::vector<Link> Fabric::route(int from_rank, int to_rank) const {
  const int from = node_of(from_rank);
  const int to = node_of(to_rank);
  if (from == to) return {{from, memory}};
  if (switched()) return {{from, up}, {to, down}};
  const Port along_row =
      goes_forwards(topology_.column_of(from), topology_.column_of(to), columns()) ? east : west;
  const Port along_column =
      goes_forwards(topology_.row_of(from), topology_.row_of(to), rows()) ? south : north;
  std::vector<Link> hops;
  for (int node = from; node != to; node = far_end(hops.back())) {
    const bool in_column = topology_.column_of(node) == topology_.column_of(to);
    hops.push_back({node, in_column ? along_column : along_row});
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
