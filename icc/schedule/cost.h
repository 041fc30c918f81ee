// The cost model: what one round of messages along a line costs on a given machine.
#pragma once

#include <array>
#include <cstdint>

#include "icc/groups/grid.h"

namespace icc::core {

// Seconds and bytes a second. The defaults describe a 100 Gb/s fabric.
struct Machine {
  double latency = 0.5e-6;  // Of the processor, at each end of a message.
  double hop_delay = 0.1e-6;
  double bandwidth = 12.5e9;
  double node_latency = 0.5e-6;  // The same two between ranks of one node.
  double node_bandwidth = 25e9;
  double reduce_rate = 50e9;
  bool oversubscribed = false;  // Ranks take turns on the cores.
  bool through_slots = false;   // Within a node, both ends' processors copy each message.

  bool operator==(const Machine&) const = default;
};

// Seconds, by the resource that is busy, so that lanes can be seen to overlap or collide.
struct Cost {
  double processor = 0;
  double delay = 0;
  std::array<double, 2> wire{};  // Along rows and along columns.

  double seconds() const { return processor + delay + wire[0] + wire[1]; }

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
  double latency() const;
  bool has_links() const { return near_.medium == Medium::links; }
  bool wraps() const { return near_.wraps; }

  // How many lines, this one included, share each node's link.
  int contenders() const { return near_.medium == Medium::switched ? near_.sharers : 1; }

  // Whether it runs through several nodes, and through several members of some.
  bool winds_through_nodes() const { return near_.medium == Medium::memory && far_.length > 1; }

  // The most links between two members of a mesh or torus.
  int diameter() const;

  // A round in which a member sends one message and receives one, `distance` positions away.
  Cost round(Traffic traffic, int distance, double bytes) const;
  Cost alone(Traffic traffic, int distance, double bytes) const;  // As if in one lane.

  // A round in which one member, or each, has a message for every other.
  Cost burst(Traffic traffic, double bytes) const;

 private:
  enum class Medium : std::uint8_t { links, switched, memory };

  struct Path {
    Medium medium = Medium::switched;
    int axis = 0;
    int length = 1;
    int stride = 1;
    int sharers = 1;  // Parallel lines that use the same links.
    bool wraps = false;
  };

  static Path path_of(const Grid& grid, const Dimension& dimension);
  int flows_of_busiest_node(Traffic traffic, int distance) const;
  Cost among_lanes(Cost cost) const;
  Cost transit(const Path& path, Traffic traffic, int distance, double bytes) const;

  const Grid* grid_;
  Machine machine_;
  Contention contention_;
  int size_;
  double combine_per_byte_;
  Path near_;
  Path far_;  // Only a line through several rows has this second path.
};

}  // namespace icc::core
