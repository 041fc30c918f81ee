// Where each world rank sits in the machine: its row and its column.
#pragma once

#include <cstdint>
#include <vector>

namespace icc::core {

enum class Network : std::uint8_t {
  flat,   // One row, behind a switch.
  mesh,   // Neighbours in a row or column are linked.
  torus,  // A mesh whose rows and columns close into rings.
  nodes,  // A row is the ranks of one node; the nodes are behind a switch.
};

class Topology {
 public:
  static Topology flat(int ranks) { return {Network::flat, 1, ranks}; }

  // Ranks fill the rows one after another.
  Topology(Network network, int rows, int columns)
      : network_(network), rows_(rows), columns_(columns) {}

  // Ranks with equal labels share a node. Rows and columns count in order of first appearance.
  static Topology of_nodes(const std::vector<int>& node_labels);

  Network network() const { return network_; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }  // Of the longest row.
  int row_of(int rank) const {
    return coordinates_.empty() ? rank / columns_ : coordinates_[rank].row;
  }
  int column_of(int rank) const {
    return coordinates_.empty() ? rank % columns_ : coordinates_[rank].column;
  }

 private:
  struct Coordinates {
    int row;
    int column;
  };

  Network network_;
  int rows_;
  int columns_;
  std::vector<Coordinates> coordinates_;  // Empty when ranks fill the rows in order.
};

}  // namespace icc::core
