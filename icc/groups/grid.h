// The shape that a group makes on the machine, and the lines that run through it.
#pragma once

#include <cstdint>
#include <vector>

#include "icc/groups/topology.h"

namespace icc::core {

enum class Axis : std::uint8_t {
  row,     // Along a row.
  column,  // Along a column.
  all,     // Through the whole group, in rank order.
};

// Cuts an axis into lines of `length` members that are `stride` apart.
struct Dimension {
  Axis axis = Axis::all;
  int length = 1;
  int stride = 1;
  bool mirrored = false;  // Counts against the axis, and so uses the opposite links of a torus.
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
// its ranks. Any other is a single row. All ranks here are group ranks.
class Grid {
 public:
  Grid(const Topology& topology, const std::vector<int>& world_ranks);

  Network network() const { return network_; }
  int size() const { return static_cast<int>(seat_of_.size()); }
  bool has_links() const { return network_ == Network::mesh || network_ == Network::torus; }
  bool is_two_dimensional() const { return rows_ > 1 && columns_ > 1; }
  int length(Axis axis) const;
  bool wraps(Axis axis) const;  // Whether a link joins the two ends.
  Dimension whole(Axis axis) const { return {axis, length(axis)}; }

  // The index of `rank` in its line, and that line.
  int position(int rank, const Dimension& dimension) const;
  Line line(int rank, const Dimension& dimension) const;

 private:
  int coordinate(int rank, const Dimension& dimension) const;
  int moved_to(int rank, const Dimension& dimension, int coordinate) const;

  Network network_;
  int rows_ = 1;
  int columns_;
  bool row_wraps_ = false;
  bool column_wraps_ = false;
  std::vector<int> seat_of_;  // Seats count along the rows.
  std::vector<int> rank_at_;
};

}  // namespace icc::core
