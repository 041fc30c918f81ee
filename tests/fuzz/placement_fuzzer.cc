// Fuzzes the placement file. The input's first line is the topology.
#include <algorithm>
#include <cstdlib>

#include "icc/runtime/settings/placement_file.h"
#include "icc/runtime/settings/text.h"
#include "tests/fuzz/properties.h"

namespace icc::core {

void parse_and_check(std::string_view text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  const TopologySetting machine = parse_topology(lower_case(trimmed(text.substr(0, end))));
  const PlacementFile file("fuzzed", text.substr(end), machine);
  const Topology placed =
      file.names_hosts() ? file.of_hosts(file.hosts()) : file.of_ranks(file.size());
  if (placed.ranks() != file.size()) std::abort();
  for (int rank = 0; rank < placed.ranks(); ++rank) {
    if (placed.node_of(rank) < 0 || placed.node_of(rank) >= machine.points()) std::abort();
  }
}

}  // namespace icc::core
