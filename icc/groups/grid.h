// The shape that a group makes on the machine, and the lines that run through it.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/groups/topology.h"

namespace icc::core {

enum class Axis : std::uint8_t {
  row,       // Along a row.
  column,    // Along a column.
  all,       // Through the whole group, in rank order.
  subgroup,  // From a leader through its extra ranks. Subgroups differ in length.
};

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

// A group that fills the crossings of some rows and columns keeps that shape, whatever the order of
// its ranks. Any other is a single row, except on nodes. There the grid is as wide as the group's
// smallest share of a node, and each extra rank joins the subgroup of a leader on its node,
// whose row and column it takes for its own. All ranks here are group ranks.
class Grid {
 public:
  Grid(const Topology& topology, const std::vector<int>& world_ranks);

  Network network() const { return network_; }
  int size() const { return static_cast<int>(cell_of_.size()); }
  bool has_links() const { return network_ == Network::mesh || network_ == Network::torus; }
  bool is_two_dimensional() const { return rows_ > 1 && columns_ > 1; }
  bool spans_nodes() const { return network_ == Network::nodes && rows_ > 1; }
  bool has_extra_ranks() const { return longest_row_ > columns_; }
  int longest_row() const { return longest_row_; }  // With its extra ranks.
  int length(Axis axis) const;                      // Of the longest line.
  bool wraps(Axis axis) const;                      // Whether a link joins the two ends.
  Dimension whole(Axis axis) const { return {axis, length(axis)}; }

  int row_of(int rank) const { return row_of_[rank]; }
  bool is_leader(int rank) const { return rank_at_[cell_of_[rank]] == rank; }
  void make_leader(int rank) {
    rank_at_[cell_of_[rank]] = rank;
  }  // In place of its present leader.

  // The index of `rank` in its line, and that line.
  int position(int rank, const Dimension& dimension) const;
  Line line(int rank, const Dimension& dimension) const;

 private:
  void arrange_on_nodes();
  Line subgroup_of(int rank) const;
  int coordinate(int rank, const Dimension& dimension) const;
  int moved_to(int rank, const Dimension& dimension, int coordinate) const;

  Network network_;
  int rows_ = 1;
  int columns_;
  int longest_row_;
  bool row_wraps_ = false;
  bool column_wraps_ = false;
  std::vector<int> row_of_;
  std::vector<int> cell_of_;  // Cells count along the rows.
  std::vector<int> rank_at_;
};

}  // namespace icc::core
