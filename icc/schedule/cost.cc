#include "icc/schedule/cost.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "icc/schedule/shared_memory.h"

namespace icc::core {
namespace {

constexpr int kHopsThroughSwitch = 2;

// Most of a message's latency in shared memory is waiting for cache lines, and those waits overlap.
constexpr double kShareOfLatencyToPost = 0.25;

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  processor += other.processor;
  delay += other.delay;
  for (int axis = 0; axis < kMostAxes; ++axis) wire[axis] += other.wire[axis];
  return *this;
}

Cost operator*(double times, Cost cost) {
  cost.processor *= times;
  cost.delay *= times;
  for (double& each : cost.wire) each *= times;
  return cost;
}

LineModel::LineModel(const Machine& machine, const Grid& grid, const Dimension& dimension,
                     bool reducing, Contention contention)
    : grid_(&grid),
      machine_(machine),
      contention_(contention),
      size_(dimension.length),
      combine_per_byte_(reducing ? 1 / machine.reduce_rate : 0) {
  if (dimension.axis < Axis::all) {
    add_path(dimension);
  } else if (dimension.axis == Axis::subgroup) {
    add_path({Axis::row, dimension.length});
  } else if (is_level(dimension.axis)) {
    add_path({Axis::row, dimension.length});
    paths_[0].on_socket = dimension.axis == Axis::node ? 1 : 0;
  } else {
    if (dimension.axis != Axis::rows && grid.longest_row() > 1) add_path(grid.whole(Axis::row));
    for (int index = 1; index < grid.axis_count(); ++index) {
      const auto axis = static_cast<Axis>(index);
      if (grid.length(axis) > 1)
        add_path({.axis = axis, .length = grid.length(axis), .contenders = dimension.contenders});
    }
    if (path_count_ == 0) add_path(grid.whole(Axis::column));
  }
}

void LineModel::add_path(const Dimension& dimension) {
  const MachineAxis& whole = grid_->side(dimension.axis);
  Path& path = paths_[path_count_++] = {{dimension.length, whole.medium}, index_of(dimension.axis)};
  if (whole.has_links()) {
    path.stride = dimension.stride;
    if (dimension.length * dimension.stride != whole.length) path.side.medium = Medium::links;
  }
  if (const int sockets = grid_->length(Axis::node);
      whole.medium == Medium::memory && sockets > 1) {
    path.stride = dimension.stride;
    path.on_socket = std::max(1, (whole.length + sockets - 1) / sockets / dimension.stride);
    if (path.on_socket >= dimension.length) path.on_socket = 0;
  }
  if (grid_->has_memory_axis() && whole.medium != Medium::memory)
    path.contenders = dimension.contenders > 0 ? dimension.contenders : grid_->length(Axis::row);
}

bool LineModel::is_eager(double bytes) const {
  return bytes <= static_cast<double>(eager_limit_in(ring_bytes_among(grid_->longest_row())));
}

double LineModel::latency() const {
  return starts_in_memory() && path_count_ == 1 ? machine_.node_latency : machine_.latency;
}

Cost LineModel::in_memory(const Path& path, Traffic traffic, int distance, double bytes,
                          int copies) const {
  Cost cost;
  double& wire = cost.wire[path.axis] = copies * bytes / machine_.node_bandwidth;
  if (path.on_socket > 0 && (traffic == Traffic::shift || distance >= path.on_socket)) {
    const int flows = traffic == Traffic::lone ? 1 : std::min(distance, path.on_socket);
    cost.delay = machine_.socket_delay;
    wire = std::max(wire, bytes * flows * path.stride / machine_.socket_bandwidth);
  }
  return cost;
}

// However short a message is, it takes its turn at the node's network interface.
double LineModel::on_wire(double bytes) const {
  if (!grid_->has_memory_axis()) return bytes;
  return std::max(bytes, machine_.bandwidth / machine_.message_rate);
}

Cost LineModel::transit(const Path& path, Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (distance == 0) return cost;
  if (path.side.medium == Medium::memory) {
    const int copies = machine_.through_slots && traffic != Traffic::lone ? 2 : 1;
    return in_memory(path, traffic, distance, bytes, copies);
  }
  int hops = kHopsThroughSwitch;
  int flows = path.stride;
  if (path.side.has_links()) {
    const int length = path.side.length;
    const bool wraps = path.side.medium == Medium::ring;
    const int shorter = std::max(1, std::min(distance, length - distance));
    const int farthest = traffic == Traffic::shift ? length - shorter : distance;
    hops = path.stride * (wraps ? shorter : farthest);
    if (traffic != Traffic::lone) flows *= shorter;
    // A mirror image finds other links for a shift or between neighbours, but halfway round a ring
    // it takes the very same route.
    if (contention_.mirrored && wraps && 2 * distance == length) {
      flows *= 2;
    } else if (contention_.mirrored && !(traffic == Traffic::shift && wraps)) {
      flows = 2 * flows - 1;
    }
  }
  cost.delay = hops * machine_.hop_delay;
  cost.wire[path.axis] = on_wire(bytes) * flows * path.contenders / machine_.bandwidth;
  return cost;
}

int LineModel::diameter() const {
  int links = 0;
  for (const Path& path : paths())
    links += path.side.medium == Medium::ring ? path.side.length / 2 : path.side.length - 1;
  return links;
}

// Counted on the ranks' real places, as these may follow no pattern. Lone messages are those of one
// level of a tree.
int LineModel::flows_of_busiest_node(Traffic traffic, int distance) const {
  std::vector<int> leaving(grid_->nodes());
  std::vector<int> arriving(grid_->nodes());
  const auto count = [&](int sender, int receiver) {
    const int from = grid_->row_of(sender);
    const int to = grid_->row_of(receiver < size_ ? receiver : receiver - size_);
    if (from == to) return;
    ++leaving[from];
    ++arriving[to];
  };
  if (traffic == Traffic::shift || distance == 0) {
    for (int rank = 0; rank < size_; ++rank) count(rank, rank + distance);
  } else {
    for (int first = 0; first + distance < size_; first += 2 * distance) {
      const int pairs = traffic == Traffic::lone ? 1 : std::min(distance, size_ - distance - first);
      for (int rank = first; rank < first + pairs; ++rank) {
        count(rank, rank + distance);
        if (traffic == Traffic::swap) count(rank + distance, rank);
      }
    }
  }
  return std::max(std::ranges::max(leaving), std::ranges::max(arriving));
}

// The other lanes' work fits into the time that this one's messages are under way, if that is
// long enough. Even so, now and then a message arrives while the processor is busy.
Cost LineModel::among_lanes(Cost cost) const {
  constexpr double kUnlucky = 0.25;
  const double others = (contention_.lanes - 1) * cost.processor;
  cost.delay += std::max(kUnlucky * others, others - (cost.seconds() - cost.processor));
  return cost;
}

Cost LineModel::round(Traffic traffic, int distance, double bytes) const {
  return among_lanes(alone(traffic, distance, bytes));
}

// A distance along the line is one along each axis, as a number has digits.
Cost LineModel::along_paths(Traffic traffic, int distance, double bytes) const {
  const int crossing = traffic == Traffic::lone ? 1 : distance;
  Cost cost;
  for (Path path : paths()) {
    const int length = path.side.length;
    const bool is_last = path.axis == paths().back().axis;
    if (starts_in_memory()) path.contenders = std::min(path.contenders, crossing);
    cost += transit(path, traffic, is_last ? distance : distance % length, bytes);
    if (distance == 0 || (traffic != Traffic::shift && length % (2 * distance) == 0)) break;
    distance = std::max(1, distance / length);
  }
  return cost;
}

Cost LineModel::alone(Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (path_count_ == 1) {
    cost = transit(paths_[0], traffic, distance, bytes);
  } else {
    if (winds_behind_switch()) {
      Path far = paths_[1];
      far.contenders = flows_of_busiest_node(traffic, distance);
      cost = transit(paths_[0], traffic, 1, bytes) +
             transit(far, traffic, far.contenders > 0 ? 1 : 0, bytes);
    } else {
      cost = along_paths(traffic, distance, bytes);
    }
    // A message flows over all its paths at once, at the pace of the slowest.
    const double* slowest = cost.wire.data();
    for (const double& each : cost.wire) slowest = each >= *slowest ? &each : slowest;
    for (double& each : cost.wire) each = &each == slowest ? each : 0;
  }
  cost.processor = 2 * latency() + bytes * combine_per_byte_;
  return cost;
}

// When each member has a message for every other, the busiest link is one that cuts the line in
// half.
Cost LineModel::across_middle(double bytes) const {
  Cost busiest;
  for (const Path& path : paths()) {
    if (!path.side.has_links()) continue;
    const double length = path.side.length;
    double crossing = std::floor(0.25 * size_ * size_) * length / size_;
    if (path.side.medium == Medium::ring) {
      // All messages to the far side of a ring go the same way round.
      if (path.side.length % 2 == 0) crossing *= (length + 2) / length;
      if (!contention_.mirrored) crossing /= 2;
    }
    const Cost cost{.wire = transit(path, Traffic::lone, 1, bytes * crossing).wire};
    if (cost.transfer() > busiest.transfer()) busiest = cost;
  }
  return busiest;
}

Cost LineModel::burst(Traffic traffic, double bytes) const {
  const int peers = size_ - 1;
  Cost cost = alone(Traffic::lone, peers, bytes * peers);
  if (starts_in_memory() && path_count_ == 1) {
    // Messages within a node wait for nothing but the processors that copy them.
    cost.wire = transit(paths_[0], traffic, 1, machine_.through_slots ? bytes * peers : bytes).wire;
  } else if (winds_behind_switch()) {
    const int senders = traffic == Traffic::lone ? 1 : std::min(grid_->longest_row(), size_ / 2);
    const int receivers = size_ - (traffic == Traffic::lone ? paths_[0].side.length : senders);
    cost.wire = {0, on_wire(bytes) * senders * receivers / machine_.bandwidth};
  } else if (traffic != Traffic::lone && grid_->has_links()) {
    cost.wire = across_middle(on_wire(bytes)).wire;
  }
  // All but one message's latency hides behind the transfers, if those are long enough.
  const double posting = (peers - 1) * latency() * (traffic == Traffic::lone ? 1 : 2);
  // On links, where transfers end one by one, only the last few receives are left over.
  const bool is_staggered = traffic != Traffic::lone && grid_->has_links() && path_count_ > 1;
  cost.processor += posting;
  cost.delay -= is_staggered ? std::min(0.8 * posting, cost.transfer())
                             : std::min(posting, cost.transfer()) / 2;
  return among_lanes(cost);
}

// A long message is written once, while its readers copy it. Each cache of another socket fetches
// it.
Cost LineModel::fan_out(Traffic traffic, double bytes) const {
  if (!shares_fifos() || is_reducing()) return burst(traffic, bytes);
  const int peers = size_ - 1;
  const int writes = is_eager(bytes) ? peers : 1;
  const int copies = traffic == Traffic::lone ? writes : writes + peers;
  Path path = paths_[0];
  path.stride *= grid_->length(Axis::socket);
  Cost cost = in_memory(path, traffic, peers, bytes, copies);
  const int posts = (peers - 1) * (traffic == Traffic::lone ? 1 : 2);
  cost.processor = (2 + kShareOfLatencyToPost * posts) * latency();
  return among_lanes(cost);
}

Cost LineModel::relay(double bytes) const {
  Cost cost = in_memory(paths_[0], Traffic::shift, 1, bytes, 1);
  cost.processor = 2 * latency() + bytes * combine_per_byte_;
  return among_lanes(cost);
}

}  // namespace icc::core
