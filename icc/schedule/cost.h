// The cost model: what one round of messages along a line costs on a given machine.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "icc/groups/grid.h"

namespace icc::core {

// Seconds and bytes a second. The defaults describe a 100 Gb/s fabric.
struct Machine {
  double latency = 0.5e-6;  // Of the processor, at each end of a message.
  double hop_delay = 0.1e-6;
  double bandwidth = 12.5e9;
  double node_latency = 0.5e-6;  // The same two between ranks of one node.
  double node_bandwidth = 25e9;
  double socket_delay = 0.15e-6;   // What a cache line takes longer between sockets,
  double socket_bandwidth = 50e9;  // and what all ranks share between them, each way.
  double message_rate = 50e6;      // Of a node's network interface. It may be infinite.
  double reduce_rate = 50e9;
  bool oversubscribed = false;  // Ranks take turns on the cores.
  bool through_slots = false;   // Within a node, both ends' processors copy each message.

  bool operator==(const Machine&) const = default;
};

// Seconds, by the resource that is busy, so that lanes can be seen to overlap or collide.
struct Cost {
  double processor = 0;
  double delay = 0;
  std::array<double, kMostAxes> wire{};  // Along each axis.

  double transfer() const { return std::accumulate(wire.begin(), wire.end(), 0.0); }
  double seconds() const { return processor + delay + transfer(); }

  Cost& operator+=(const Cost& other);
  friend Cost operator+(Cost left, const Cost& right) { return left += right; }
  friend Cost operator*(double times, Cost cost);
};

enum class Traffic : std::uint8_t {
  lone,   // No other message of the line shares a link.
  swap,   // All members exchange in pairs.
  shift,  // All members send the same way round.
};

// What else goes on while a line's messages travel.
struct Contention {
  int lanes = 1;          // They share each member's processor.
  bool mirrored = false;  // Whether one of them runs along the same line the other way.
};

// How a line lies on the machine.
class LineModel {
 public:
  LineModel(const Machine& machine, const Grid& grid, const Dimension& dimension, bool reducing,
            Contention contention);

  const Grid& grid() const { return *grid_; }
  int size() const { return size_; }
  int lanes() const { return contention_.lanes; }
  bool is_mirrored() const { return contention_.mirrored; }
  double latency() const;
  bool has_links() const { return paths_[0].side.has_links(); }
  bool wraps() const { return paths_[0].side.medium == Medium::ring; }
  bool is_straight() const { return path_count_ == 1; }  // It keeps to one axis.
  bool is_reducing() const { return combine_per_byte_ > 0; }

  // Whether it lies in one node's shared memory, and has enough members for fan-outs and relays.
  bool shares_fifos() const {
    return machine_.through_slots && starts_in_memory() && is_straight() && size_ > 2;
  }
  bool is_eager(double bytes) const;  // In shared memory.

  // How many lines, this one included, share each node's links.
  int contenders() const { return paths_[0].contenders; }

  // Whether it runs through several nodes, and through several members of some.
  bool winds_through_nodes() const { return starts_in_memory() && path_count_ > 1; }

  // The most links between two members of a mesh or torus.
  int diameter() const;

  // A round in which a member sends one message and receives one, `distance` positions away.
  Cost round(Traffic traffic, int distance, double bytes) const;
  Cost alone(Traffic traffic, int distance, double bytes) const;  // As if in one lane.

  // A round in which one member, or each, has a message for every other.
  Cost burst(Traffic traffic, double bytes) const;
  Cost fan_out(Traffic traffic, double bytes) const;  // The same message for all.

  // A round of a ring, in which each member reduces into the FIFO that it then passes on.
  Cost relay(double bytes) const;

 private:
  // A line's part along one axis.
  struct Path {
    MachineAxis side;
    int axis = 0;
    int stride = 1;      // So many parallel lines use the same links,
    int contenders = 1;  // and so many ranks of each node.
    int on_socket = 0;   // In memory, so many members share one, if not all do.
  };

  std::span<const Path> paths() const { return std::span(paths_).first(path_count_); }
  bool starts_in_memory() const { return paths_[0].side.medium == Medium::memory; }
  bool winds_behind_switch() const { return winds_through_nodes() && !grid_->has_links(); }
  void add_path(const Dimension& dimension);
  Cost along_paths(Traffic traffic, int distance, double bytes) const;
  Cost across_middle(double bytes) const;
  int flows_of_busiest_node(Traffic traffic, int distance) const;
  Cost in_memory(const Path& path, Traffic traffic, int distance, double bytes, int copies) const;
  double on_wire(double bytes) const;
  Cost among_lanes(Cost cost) const;
  Cost transit(const Path& path, Traffic traffic, int distance, double bytes) const;

  const Grid* grid_;
  Machine machine_;
  Contention contention_;
  int size_;
  double combine_per_byte_;
  std::array<Path, kMostAxes> paths_;  // Innermost first.
  int path_count_ = 0;
};

}  // namespace icc::core
