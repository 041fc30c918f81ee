// The shape that a group makes on the machine, and the lines that run through it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "icc/groups/topology.h"

namespace icc::core {

// The grid's own axes count from 0, innermost first. The others run through several of them.
enum class Axis : std::uint8_t {
  row,              // Along a row.
  column,           // Along a column.
  all = kMostAxes,  // Through the whole group, in rank order.
  all_by_place,     // Likewise, but row by row.
  rows,             // Through the same position of every row.
  subgroup,         // From a leader through its extra ranks. Subgroups differ in length.

  // The levels of a node. Each line begins with its leader, and they too differ in length.
  cache,   // Through the ranks that share one.
  socket,  // Through the leaders of its caches.
  node,    // Through the leaders of its sockets.
};

inline constexpr std::array kLevels = {Axis::cache, Axis::socket, Axis::node};

constexpr bool is_level(Axis axis) { return axis >= Axis::cache; }

constexpr int index_of(Axis axis) { return static_cast<int>(axis); }

// Cuts an axis into lines of `length` members that are `stride` apart.
struct Dimension {
  Axis axis = Axis::all;
  int length = 1;
  int stride = 1;
  bool mirrored = false;  // Counts against the axis, and so uses the opposite links of a torus.
  int contenders = 0;     // How many columns are at work, if the root's data has not reached all.

  bool operator==(const Dimension&) const = default;
};

// The ranks that run one building block together.
class Line {
 public:
  Line(std::vector<int> ranks, int position) : ranks_(std::move(ranks)), position_(position) {}

  int size() const { return static_cast<int>(ranks_.size()); }
  int position() const { return position_; }
  int operator[](int position) const { return ranks_[position]; }

  // Positions, going round the line as a ring by at most one turn.
  int ahead(int distance) const { return (position_ + distance) % size(); }
  int behind(int distance) const { return (position_ + size() - distance) % size(); }

  // Ranks.
  int next() const { return ranks_[ahead(1)]; }
  int previous() const { return ranks_[behind(1)]; }

 private:
  std::vector<int> ranks_;
  int position_;
};

// A group whose nodes fill a box of the network keeps that shape, whatever the order of its ranks.
// The nodes of any other lie behind a switch. Where nodes have several ranks, the grid is as wide
// as the group's smallest share of a node, and each extra rank joins the subgroup of a leader on
// its node, whose place it takes for its own. A row runs through one cache after another, and one
// socket after another. All ranks here are group ranks.
class Grid {
 public:
  Grid(const Topology& topology, const std::vector<int>& world_ranks);

  int size() const { return static_cast<int>(cell_of_.size()); }
  int nodes() const { return nodes_; }
  int axis_count() const { return static_cast<int>(sides_.size()); }
  // Of one of its own axes.
  const MachineAxis& side(Axis axis) const { return sides_[index_of(axis)]; }
  std::vector<Axis> long_axes() const;    // Those with more than one member, innermost first,
  std::vector<Axis> linked_axes() const;  // and those of them that have links.

  bool has_links() const { return sides_.back().has_links(); }
  bool has_memory_axis() const { return sides_.front().medium == Medium::memory; }
  bool has_several_axes() const { return long_axes().size() > 1; }
  bool spans_nodes() const { return has_memory_axis() && nodes_ > 1; }
  bool has_extra_ranks() const { return longest_row_ > sides_.front().length; }
  bool has_levels() const { return !localities_.empty(); }  // Caches or sockets divide a node.
  int longest_row() const { return longest_row_; }          // With its extra ranks.
  int length(Axis axis) const;                              // Of the longest line.
  bool wraps(Axis axis) const;                              // Whether a link joins the two ends.
  bool is_ring(Axis axis) const { return wraps(axis) && length(axis) > 2; }
  Dimension whole(Axis axis) const { return {axis, length(axis)}; }
  Dimension through_rows() const { return whole(axis_count() == 2 ? Axis::column : Axis::rows); }

  int row_of(int rank) const { return cell_of_[rank] / sides_.front().length; }
  bool is_leader(int rank) const { return rank_at_[cell_of_[rank]] == rank; }
  bool leads_node(int rank) const { return rank == leader_of_node(rank); }

  // Makes the root a leader in place of another, and the ranks of its column those of the nodes.
  void lead_from(int root) {
    rank_at_[cell_of_[root]] = root;
    leading_column_ = cell_of_[root] % sides_.front().length;
  }

  // The index of `rank` in its line, and that line.
  int position(int rank, const Dimension& dimension) const;
  Line line(int rank, const Dimension& dimension) const;

 private:
  std::vector<int> arrange_nodes(const Topology& topology, const std::vector<int>& world_ranks);
  void arrange_ranks(const std::vector<int>& node_of);
  void measure_levels();
  int leader_of_node(int rank) const {
    return rank_at_[row_of(rank) * sides_.front().length + leading_column_];
  }
  bool are_together(int rank, int other, Axis level) const;
  Line subgroup_of(int rank) const;
  Line level_of(int rank, Axis level) const;
  int cells_between(Axis axis) const;  // Neighbours along it.
  int coordinate(int rank, const Dimension& dimension) const;
  int moved_to(int rank, const Dimension& dimension, int coordinate) const;

  std::vector<MachineAxis> sides_;
  int nodes_ = 1;
  int longest_row_ = 0;
  int leading_column_ = 0;
  std::array<int, kLevels.size()> level_lengths_{1, 1, 1};
  std::vector<Locality> localities_;
  std::vector<int> cell_of_;  // Cells count along the rows.
  std::vector<int> rank_at_;
  std::vector<int> by_place_;  // The ranks, row by row,
  std::vector<int> place_of_;  // and where each is among them.
};

}  // namespace icc::core
