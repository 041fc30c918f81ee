// The machine's directed links, the route of a message, and the load that messages put on them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "icc/groups/topology.h"
#include "tools/plan/timeline.h"

namespace icc::plan {

// A node's links: a pair that leave for its neighbours along each axis, two with the switch, and
// its own memory.
enum class Port : std::uint8_t { east, west, south, north, back, front, up, down, memory };
inline constexpr int kPorts = 9;

constexpr int axis_of(Port port) { return static_cast<int>(port) / 2; }
constexpr int step_of(Port port) { return static_cast<int>(port) % 2 == 0 ? 1 : -1; }

struct Link {
  int node;
  Port port;
};

// Behind a switch the nodes are all in one row.
class Fabric {
 public:
  explicit Fabric(const core::Topology& topology);

  bool switched() const { return !is(core::Network::mesh) && !is(core::Network::torus); }
  bool is(core::Network network) const { return topology_.network() == network; }
  bool has_memory() const { return topology_.has_memory_axis(); }
  int columns() const { return sides_[0]; }
  int rows() const { return sides_[1]; }
  int layers() const { return sides_[2]; }
  int nodes() const { return topology_.nodes(); }
  int node_of(int rank) const { return topology_.node_of(rank); }
  int coordinate(int node, int axis) const { return node / nodes_between(axis) % sides_[axis]; }

  std::vector<Link> links() const;
  std::string name_of(Link link) const;  // Such as "5 to 6" or "switch to 3".

  // Of a link of a mesh or torus: whether it joins the ends of its line, and where it leads.
  bool wraps(Link link) const;
  int far_end(Link link) const;

  // Along the row first. On a torus the shorter way round, and forwards if both are as long.
  std::vector<Link> route(int from_rank, int to_rank) const;

 private:
  bool closes(int length) const { return is(core::Network::torus) && length > 2; }
  bool goes_forwards(int from, int to, int length) const;

  int nodes_between(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? columns() : columns() * rows();
  }

  const core::Topology& topology_;
  std::array<int, kMostAxesInPicture> sides_{1, 1, 1};
};

struct Load {
  struct Share {
    std::int64_t bytes = 0;
    bool used = false;      // A barrier's messages have no bytes.
    bool delivers = false;  // Whether a message ends with this link.
  };
  std::array<Share, core::kMaxLanes> lanes{};

  std::int64_t bytes() const;
};

class Loads {
 public:
  Loads(const Fabric& fabric, std::span<const std::vector<Message>> steps);

  const Load& on(Link link) const { return loads_[index_of(link)]; }
  bool takes_part(int node) const { return takes_part_[node]; }  // Sends or receives.
  std::int64_t busiest() const { return busiest_; }              // Memory does not count.

 private:
  static int index_of(Link link) { return link.node * kPorts + static_cast<int>(link.port); }

  std::vector<Load> loads_;
  std::vector<bool> takes_part_;
  std::int64_t busiest_ = 0;
};

}  // namespace icc::plan
