#include "icc/runtime/settings/node_topology.h"

#include <utility>
#include <vector>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

constexpr int kMostOfEach = 1 << 20;

[[noreturn]] void reject_form() {
  reject(
      "use auto, flat, SxC (S sockets of C cores) or SxLxC (S sockets of L caches of C cores), "
      "such "
      "as 2x64 or 2x8x8, with numbers from 1 to " +
      std::to_string(kMostOfEach));
}

}  // namespace

std::string NodeTopology::text() const {
  if (!is_given()) return "auto";
  if (sockets == 1 && caches == 1) return "flat";
  return std::to_string(sockets) + (caches > 1 ? "x" + std::to_string(caches) : "") + "x" +
         std::to_string(cores);
}

void NodeTopology::apply_to(Topology& machine) const {
  if (!is_given()) return;
  std::vector<Locality> localities;
  for (int rank = 0; machine.has_memory_axis() && rank < machine.ranks(); ++rank) {
    const int cache = machine.coordinate(rank, 0) / cores;
    localities.push_back({cache / caches % sockets, cache % caches});
  }
  machine.set_localities(std::move(localities));
}

NodeTopology parse_node_topology(std::string_view text) {
  if (text == "auto") return {};
  if (text == "flat") return {1};
  std::vector<int> numbers;
  try {
    for (const std::string_view number : split(text, "x"))
      numbers.push_back(static_cast<int>(parse_integer(number, 1, kMostOfEach)));
  } catch (const Failure&) {
    reject_form();
  }
  if (numbers.size() != 2 && numbers.size() != 3) reject_form();
  return {numbers.front(), numbers.size() == 3 ? numbers[1] : 1, numbers.back()};
}

}  // namespace icc::core
