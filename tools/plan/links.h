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

// A node's links: four that leave for its neighbours, two with the switch, and its own memory.
enum class Port : std::uint8_t { east, west, south, north, up, down, memory };
inline constexpr int kPorts = 7;

struct Link {
  int node;
  Port port;
};

// A node is a rank, except on Network::nodes, where it is a row of ranks.
class Fabric {
 public:
  explicit Fabric(const core::Topology& topology) : topology_(topology) {}

  bool switched() const { return !is(core::Network::mesh) && !is(core::Network::torus); }
  bool is(core::Network network) const { return topology_.network() == network; }
  int rows() const { return topology_.rows(); }
  int columns() const { return topology_.columns(); }
  int nodes() const { return node_of(rows() * columns() - 1) + 1; }
  int node_of(int rank) const { return is(core::Network::nodes) ? topology_.row_of(rank) : rank; }

  std::vector<Link> links() const;
  std::string name_of(Link link) const;  // Such as "5 to 6" or "switch to 3".

  // Of a link of a mesh or torus: whether it joins the ends of a row or column, and where it leads.
  bool wraps(Link link) const;
  int far_end(Link link) const;

  // Along the row first. On a torus the shorter way round, and east or south if both are as long.
  std::vector<Link> route(int from_rank, int to_rank) const;

 private:
  bool closes(int length) const { return is(core::Network::torus) && length > 2; }
  bool goes_forwards(int from, int to, int length) const;

  core::Topology topology_;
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
