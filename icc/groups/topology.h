// The machine as a list of axes, and where each world rank sits on them.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace icc::core {

inline constexpr int kMostSides = 6;              // Of a mesh or torus.
inline constexpr int kMostAxes = kMostSides + 1;  // With the ranks of a node.

enum class Network : std::uint8_t {
  flat,   // One row, behind a switch.
  mesh,   // Neighbours along each axis are linked.
  torus,  // A mesh whose lines close into rings.
  nodes,  // A row is the ranks of one node; the nodes are behind a switch.
};

// What joins the ranks along an axis.
enum class Medium : std::uint8_t { links, ring, switched, memory };

struct MachineAxis {
  int length = 1;
  Medium medium = Medium::switched;

  bool has_links() const { return medium == Medium::links || medium == Medium::ring; }
};

// Where a rank runs in its node. The ranks of one socket, or of one last-level cache, have equal
// labels.
struct Locality {
  int socket = 0;
  int cache = 0;

  auto operator<=>(const Locality&) const = default;
};

// A node is a point of the network. If any has several ranks, they make one more axis.
class Topology {
 public:
  static Topology flat(int ranks) { return {Network::flat, std::vector{ranks}}; }

  // The sides are outermost first, as users write them. Ranks fill the nodes one after another.
  Topology(Network network, const std::vector<int>& sides, int ranks_per_node = 1);
  Topology(Network network, int rows, int columns);

  // `node_of_rank` counts along the last side first. A node may have any number of ranks, or none.
  static Topology placed(Network network, const std::vector<int>& sides,
                         const std::vector<int>& node_of_rank);

  // Ranks with equal labels share a node. The nodes count in order of first appearance.
  static Topology of_nodes(const std::vector<int>& node_labels);

  Network network() const { return network_; }
  int ranks() const {
    return cells_.empty() ? nodes_ * ranks_per_node() : static_cast<int>(cells_.size());
  }
  int nodes() const { return nodes_; }

  // Innermost first: the row, the column, and so on. There are at least two.
  std::span<const MachineAxis> axes() const { return axes_; }
  bool has_memory_axis() const { return axes_.front().medium == Medium::memory; }
  std::span<const MachineAxis> network_axes() const {
    return axes().subspan(has_memory_axis() ? 1 : 0);
  }

  int node_of(int rank) const { return static_cast<int>(cell_of(rank) / ranks_per_node()); }
  int coordinate(int rank, int axis) const;

  // By rank. Empty if nothing sets the ranks of a node apart.
  const std::vector<Locality>& localities() const { return localities_; }
  void set_localities(std::vector<Locality> localities) { localities_ = std::move(localities); }

  // Labels, which are equal for the ranks of one row, or of one column.
  std::int64_t row_of(int rank) const { return cell_of(rank) / axes_[0].length; }
  std::int64_t column_of(int rank) const {
    return row_of(rank) / axes_[1].length * axes_[0].length + coordinate(rank, 0);
  }

 private:
  int ranks_per_node() const { return has_memory_axis() ? axes_.front().length : 1; }  // The most.
  std::int64_t cell_of(int rank) const { return cells_.empty() ? rank : cells_[rank]; }

  Network network_;
  int nodes_ = 1;
  std::vector<MachineAxis> axes_;
  std::vector<std::int64_t> cells_;  // Counted along the rows. Empty if ranks fill them in order.
  std::vector<Locality> localities_;
};

}  // namespace icc::core
