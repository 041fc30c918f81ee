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
    : network_(topology.network()),
      columns_(static_cast<int>(world_ranks.size())),
      longest_row_(columns_),
      cell_of_(world_ranks.size()),
      rank_at_(world_ranks.size()) {
  std::vector<int> column_of;
  for (const int rank : world_ranks) {
    row_of_.push_back(topology.row_of(rank));
    column_of.push_back(topology.column_of(rank));
  }
  const int rows = close_gaps(row_of_);
  if (network_ == Network::nodes) {
    rows_ = rows;
    arrange_on_nodes();
    return;
  }
  const int columns = close_gaps(column_of);

  if (std::int64_t{rows} * columns == size()) {
    rows_ = rows;
    columns_ = longest_row_ = columns;
    row_wraps_ = network_ == Network::torus && columns == topology.columns();
    column_wraps_ = network_ == Network::torus && rows == topology.rows();
    for (int rank = 0; rank < size(); ++rank) {
      cell_of_[rank] = row_of_[rank] * columns + column_of[rank];
    }
  } else {
    network_ = Network::flat;
    std::ranges::fill(row_of_, 0);
    std::iota(cell_of_.begin(), cell_of_.end(), 0);
  }
  for (int rank = 0; rank < size(); ++rank) rank_at_[cell_of_[rank]] = rank;
}

void Grid::arrange_on_nodes() {
  std::vector<int> members(rows_);
  for (const int row : row_of_) ++members[row];
  columns_ = std::ranges::min(members);
  longest_row_ = std::ranges::max(members);
  // Backwards, so that the lowest rank of a subgroup ends as its leader.
  for (int rank = size() - 1; rank >= 0; --rank) {
    const int row = row_of_[rank];
    cell_of_[rank] = row * columns_ + --members[row] % columns_;
    make_leader(rank);
  }
}

Line Grid::subgroup_of(int rank) const {
  std::vector<int> ranks{rank_at_[cell_of_[rank]]};
  for (int other = 0; other < size(); ++other) {
    if (cell_of_[other] == cell_of_[rank] && !is_leader(other)) ranks.push_back(other);
  }
  const int own = static_cast<int>(std::ranges::find(ranks, rank) - ranks.begin());
  return {std::move(ranks), own};
}

int Grid::length(Axis axis) const {
  if (axis == Axis::subgroup) return (longest_row_ + columns_ - 1) / columns_;
  return axis == Axis::all ? size() : axis == Axis::row ? columns_ : rows_;
}

bool Grid::wraps(Axis axis) const {
  return axis == Axis::row ? row_wraps_ : axis == Axis::column && column_wraps_;
}

int Grid::coordinate(int rank, const Dimension& dimension) const {
  const int plain = dimension.axis == Axis::all   ? rank
                    : dimension.axis == Axis::row ? cell_of_[rank] % columns_
                                                  : cell_of_[rank] / columns_;
  return dimension.mirrored ? mirror(plain, length(dimension.axis)) : plain;
}

int Grid::moved_to(int rank, const Dimension& dimension, int coordinate) const {
  const int plain = dimension.mirrored ? mirror(coordinate, length(dimension.axis)) : coordinate;
  if (dimension.axis == Axis::all) return plain;
  const int row = dimension.axis == Axis::row ? cell_of_[rank] / columns_ : plain;
  const int column = dimension.axis == Axis::row ? plain : cell_of_[rank] % columns_;
  return rank_at_[row * columns_ + column];
}

int Grid::position(int rank, const Dimension& dimension) const {
  if (dimension.axis == Axis::subgroup) return subgroup_of(rank).position();
  return coordinate(rank, dimension) / dimension.stride % dimension.length;
}

Line Grid::line(int rank, const Dimension& dimension) const {
  if (dimension.axis == Axis::subgroup) return subgroup_of(rank);
  const int own = position(rank, dimension);
  const int first = coordinate(rank, dimension) - own * dimension.stride;
  std::vector<int> ranks(dimension.length);
  for (int index = 0; index < dimension.length; ++index) {
    ranks[index] = moved_to(rank, dimension, first + index * dimension.stride);
  }
  return {std::move(ranks), own};
}

}  // namespace icc::core
