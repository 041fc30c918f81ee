#include "icc/runtime/settings/topology_setting.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>

#include "icc/base/failure.h"
#include "icc/groups/cartesian.h"
#include "icc/groups/group.h"
#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

// In the order of `Network`.
constexpr std::array<std::string_view, 4> kKinds = {"flat", "mesh", "torus", "nodes"};

[[noreturn]] void reject_form() {
  reject("use " + std::string(kTopologyForms) +
         ", such as mesh:4x8 or torus:4x4x8/16, with numbers from 1 whose product is below 2^31");
}

std::string shape_of(const std::vector<int>& sides) {
  std::string text;
  for (const int side : sides) text += (text.empty() ? "" : "x") + std::to_string(side);
  return text;
}

std::string shapes_that_fit(const TopologySetting& setting, int points) {
  if (setting.sides.size() != 2) return shape_of(compact_shape(setting, points).sides);
  std::string shapes;
  for (const int rows : divisors(points))
    shapes += (shapes.empty() ? "" : ", ") + shape_of({rows, points / rows});
  return shapes;
}

[[noreturn]] void reject_size(const TopologySetting& setting, const Topology& found) {
  const int ranks = found.ranks();
  std::string message = "ICC_TOPOLOGY=" + setting.text() + " needs " +
                        std::to_string(setting.least_ranks()) + " ranks, but there are " +
                        std::to_string(ranks);
  if (!setting.has_links()) {
    message += setting.network == Network::flat ? "; use flat" : "; use auto";
  } else {
    message += "; these shapes fit: " + shapes_that_fit(setting, ranks);
    if (found.nodes() > 1 && found.nodes() < ranks) {
      message += "; and these fit the " + std::to_string(found.nodes()) +
                 " nodes: " + shapes_that_fit(setting, found.nodes());
    }
  }
  throw Failure(Code::block_size, message);
}

}  // namespace

int TopologySetting::points() const {
  return std::accumulate(sides.begin(), sides.end(), 1, std::multiplies{});
}

std::string TopologySetting::text() const {
  if (sides.empty()) return network == Network::flat ? "flat" : "auto";
  std::string text = std::string(kKinds.at(static_cast<int>(network))) + ":" + shape_of(sides);
  if (ranks_per_node == 0) return text;
  return text + (has_links() ? "/" : "x") + std::to_string(ranks_per_node);
}

TopologySetting parse_topology(std::string_view text) {
  if (text == "auto") return {Network::nodes};
  if (text == "flat") return {Network::flat};
  const std::vector<std::string_view> fields = split(text, ":");
  const auto* const kind = std::ranges::find(kKinds, fields.front());
  if (text.find('x') != text.npos && text.find_first_not_of("0123456789x/") == text.npos) {
    const std::string sides = excerpt(text);
    reject("say how the nodes are linked, as in mesh:" + sides + " or torus:" + sides);
  }
  if (kind == kKinds.end() || fields.size() != 2) {
    reject_word(text, "topology",
                {"auto", "flat", "mesh:RxC", "torus:RxC", "torus:AxBxC/N", "flat:N", "nodes:NxC"});
  }
  TopologySetting setting{static_cast<Network>(kind - kKinds.begin())};
  const std::vector<std::string_view> parts = split(fields.back(), "/");
  try {
    int room = std::numeric_limits<int>::max();
    const auto take = [&](std::string_view number) {
      const auto value = static_cast<int>(parse_integer(number, 1, room));
      room /= value;
      return value;
    };
    for (const std::string_view side : split(parts.front(), "x"))
      setting.sides.push_back(take(side));
    if (parts.size() > 1) setting.ranks_per_node = take(parts[1]);
  } catch (const Failure&) {
    reject_form();
  }
  const std::size_t sides = setting.sides.size();
  if (setting.has_links() ? sides > kMostSides || parts.size() > 2
                          : sides != (setting.network == Network::flat ? 1 : 2) || parts.size() > 1)
    reject_form();
  if (setting.network == Network::nodes) {
    setting.ranks_per_node = setting.sides.back();
    setting.sides.pop_back();
  }
  return setting;
}

Topology declared_topology(const TopologySetting& setting, const Topology& found) {
  const int ranks = found.ranks();
  if (setting.sides.empty())
    return setting.network == Network::flat ? Topology::flat(ranks) : found;
  const int points = setting.points();
  const bool fills = setting.least_ranks() == ranks;
  const bool points_are_nodes = points == found.nodes() && points < ranks &&
                                setting.network != Network::flat &&
                                (fills || setting.ranks_per_node == 0);
  if (points_are_nodes) {
    std::vector<int> node_of_rank(ranks);
    for (int rank = 0; rank < ranks; ++rank) node_of_rank[rank] = found.node_of(rank);
    return Topology::placed(setting.network, setting.sides, node_of_rank);
  }
  if (!fills) reject_size(setting, found);
  return {setting.network, setting.sides, ranks / points};
}

TopologySetting compact_shape(TopologySetting like, int points) {
  like.sides = even_factors(points, static_cast<int>(like.sides.size()));
  std::ranges::reverse(like.sides);
  return like;
}

}  // namespace icc::core
