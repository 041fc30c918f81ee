#include "icc/groups/grid.h"

#include <algorithm>
#include <numeric>

namespace icc::core {
namespace {

// Renumbers the values 0, 1, ... without gaps, keeping their order. Returns how many differ.
int close_gaps(std::vector<int>& values) {
  std::vector<int> distinct = values;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (int& value : values) {
    value = static_cast<int>(std::ranges::lower_bound(distinct, value) - distinct.begin());
  }
  return static_cast<int>(distinct.size());
}

int mirror(int coordinate, int length) { return (length - coordinate) % length; }

}  // namespace

Grid::Grid(const Topology& topology, const std::vector<int>& world_ranks)
    : cell_of_(world_ranks.size()),
      rank_at_(world_ranks.size()),
      by_place_(world_ranks.size()),
      place_of_(world_ranks.size()) {
  if (topology.has_memory_axis()) sides_.push_back({1, Medium::memory});
  const std::vector<int> node_of = arrange_nodes(topology, world_ranks);
  if (sides_.size() == 1) sides_.emplace_back();
  if (topology.has_memory_axis() && !topology.localities().empty()) {
    for (const int rank : world_ranks) localities_.push_back(topology.localities()[rank]);
  }

  std::iota(by_place_.begin(), by_place_.end(), 0);
  std::ranges::stable_sort(by_place_, {}, [&](int rank) {
    return std::pair(node_of[rank], has_levels() ? localities_[rank] : Locality{});
  });
  for (int place = 0; place < size(); ++place) place_of_[by_place_[place]] = place;
  arrange_ranks(node_of);
  if (has_levels()) measure_levels();
}

// Adds the network's axes, and returns each rank's node.
std::vector<int> Grid::arrange_nodes(const Topology& topology,
                                     const std::vector<int>& world_ranks) {
  std::vector<int> node_of(size());
  std::ranges::transform(world_ranks, node_of.begin(),
                         [&](int rank) { return topology.node_of(rank); });
  nodes_ = close_gaps(node_of);

  const std::size_t first = sides_.size();
  std::int64_t box = 1;
  std::vector<int> coordinates(size());
  for (MachineAxis side : topology.network_axes()) {
    std::ranges::transform(world_ranks, coordinates.begin(),
                           [&](int rank) { return topology.coordinate(rank, axis_count()); });
    const int length = close_gaps(coordinates);
    if (side.medium == Medium::ring && length < side.length) side.medium = Medium::links;
    sides_.push_back({length, side.medium});
    box *= length;
  }
  if (box == nodes_ && topology.network() != Network::flat) return node_of;
  sides_.resize(first);
  sides_.push_back({nodes_, Medium::switched});
  if (!topology.has_memory_axis()) std::iota(node_of.begin(), node_of.end(), 0);
  return node_of;
}

void Grid::arrange_ranks(const std::vector<int>& node_of) {
  std::vector<int> members(nodes_);
  for (const int node : node_of) ++members[node];
  const auto [fewest, most] = std::ranges::minmax(members);
  if (has_memory_axis()) sides_.front().length = fewest;
  longest_row_ = has_memory_axis() ? most : sides_.front().length;
  // Backwards, so that the first rank of a subgroup ends as its leader.
  for (int place = size() - 1; place >= 0; --place) {
    const int rank = by_place_[place];
    cell_of_[rank] = node_of[rank] * fewest + --members[node_of[rank]] % fewest;
    rank_at_[cell_of_[rank]] = rank;
  }
}

bool Grid::are_together(int rank, int other, Axis level) const {
  if (row_of(rank) != row_of(other)) return false;
  if (level == Axis::cache) return localities_[rank] == localities_[other];
  return level == Axis::node || localities_[rank].socket == localities_[other].socket;
}

void Grid::measure_levels() {
  std::array<int, kLevels.size()> lengths{1, 1, 1};  // Of the lines that the latest rank is under.
  for (int place = 1; place < size(); ++place) {
    for (std::size_t level = 0; level < kLevels.size(); ++level) {
      if (are_together(by_place_[place - 1], by_place_[place], kLevels[level])) {
        level_lengths_[level] = std::max(level_lengths_[level], ++lengths[level]);
        break;
      }
      lengths[level] = 1;
    }
  }
  if (length(Axis::node) > 1 || (length(Axis::socket) > 1 && length(Axis::cache) > 1)) return;
  localities_.clear();
  level_lengths_.fill(1);
}

std::vector<Axis> Grid::long_axes() const {
  std::vector<Axis> axes;
  for (int index = 0; index < axis_count(); ++index) {
    if (sides_[index].length > 1) axes.push_back(static_cast<Axis>(index));
  }
  return axes;
}

std::vector<Axis> Grid::linked_axes() const {
  std::vector<Axis> axes = long_axes();
  std::erase_if(axes, [&](Axis axis) { return !side(axis).has_links(); });
  return axes;
}

Line Grid::subgroup_of(int rank) const {
  std::vector<int> ranks{rank_at_[cell_of_[rank]]};
  for (int other = 0; other < size(); ++other) {
    if (cell_of_[other] == cell_of_[rank] && !is_leader(other)) ranks.push_back(other);
  }
  const int own = static_cast<int>(std::ranges::find(ranks, rank) - ranks.begin());
  return {std::move(ranks), own};
}

// Each part of the level below is led by the node's leader if it has it, or else by its first rank.
Line Grid::level_of(int rank, Axis level) const {
  const auto share_part = [&](int one, int other) {
    if (level == Axis::cache) return one == other;
    return are_together(one, other, static_cast<Axis>(index_of(level) - 1));
  };
  const auto is_inside = [&](int place) {
    return 0 <= place && place < size() && are_together(by_place_[place], rank, level);
  };
  const int leader = leader_of_node(rank);
  std::vector<int> ranks;
  if (is_inside(place_of_[leader])) ranks.push_back(leader);
  int first = place_of_[rank];
  while (is_inside(first - 1)) --first;
  for (int place = first; is_inside(place); ++place) {
    const int member = by_place_[place];
    const bool begins_part = place == first || !share_part(by_place_[place - 1], member);
    if (begins_part && !share_part(member, leader)) ranks.push_back(member);
  }
  const int own = static_cast<int>(std::ranges::find(ranks, rank) - ranks.begin());
  return {std::move(ranks), own};
}

int Grid::length(Axis axis) const {
  if (axis < Axis::all) return side(axis).length;
  if (is_level(axis)) return level_lengths_[index_of(axis) - index_of(Axis::cache)];
  const int columns = sides_.front().length;
  if (axis == Axis::subgroup) return (longest_row_ + columns - 1) / columns;
  if (axis == Axis::rows) return has_memory_axis() ? nodes_ : nodes_ / columns;
  return size();
}

bool Grid::wraps(Axis axis) const { return axis < Axis::all && side(axis).medium == Medium::ring; }

int Grid::cells_between(Axis axis) const {
  int cells = 1;
  for (const MachineAxis& inner : std::span(sides_).first(axis == Axis::rows ? 1 : index_of(axis)))
    cells *= inner.length;
  return cells;
}

int Grid::coordinate(int rank, const Dimension& dimension) const {
  const Axis axis = dimension.axis;
  const int plain = axis == Axis::all ? rank
                    : axis == Axis::all_by_place
                        ? place_of_[rank]
                        : cell_of_[rank] / cells_between(axis) % length(axis);
  return dimension.mirrored ? mirror(plain, length(axis)) : plain;
}

int Grid::moved_to(int rank, const Dimension& dimension, int coordinate) const {
  const Axis axis = dimension.axis;
  const int plain = dimension.mirrored ? mirror(coordinate, length(axis)) : coordinate;
  if (axis == Axis::all) return plain;
  if (axis == Axis::all_by_place) return by_place_[plain];
  const int steps = plain - this->coordinate(rank, {axis});
  return rank_at_[cell_of_[rank] + steps * cells_between(axis)];
}

int Grid::position(int rank, const Dimension& dimension) const {
  if (dimension.axis >= Axis::subgroup) return line(rank, dimension).position();
  return coordinate(rank, dimension) / dimension.stride % dimension.length;
}

Line Grid::line(int rank, const Dimension& dimension) const {
  if (dimension.axis == Axis::subgroup) return subgroup_of(rank);
  if (is_level(dimension.axis)) return level_of(rank, dimension.axis);
  const int own = position(rank, dimension);
  const int first = coordinate(rank, dimension) - own * dimension.stride;
  std::vector<int> ranks(dimension.length);
  for (int index = 0; index < dimension.length; ++index) {
    ranks[index] = moved_to(rank, dimension, first + index * dimension.stride);
  }
  return {std::move(ranks), own};
}

}  // namespace icc::core
