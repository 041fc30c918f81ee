#include "icc/schedule/cost.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace icc::core {
namespace {

constexpr int kHopsThroughSwitch = 2;

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  processor += other.processor;
  delay += other.delay;
  wire[0] += other.wire[0];
  wire[1] += other.wire[1];
  return *this;
}

Cost operator*(double times, Cost cost) {
  return {times * cost.processor, times * cost.delay, {times * cost.wire[0], times * cost.wire[1]}};
}

LineModel::LineModel(const Machine& machine, const Grid& grid, const Dimension& dimension,
                     bool reducing, Contention contention)
    : grid_(&grid),
      machine_(machine),
      contention_(contention),
      size_(dimension.length),
      combine_per_byte_(reducing ? 1 / machine.reduce_rate : 0) {
  if (dimension.axis != Axis::all) {
    near_ = path_of(grid, dimension);
  } else if (grid.longest_row() == 1) {
    near_ = path_of(grid, grid.whole(Axis::column));
  } else {
    near_ = path_of(grid, grid.whole(Axis::row));
    far_ = path_of(grid, grid.whole(Axis::column));
  }
}

LineModel::Path LineModel::path_of(const Grid& grid, const Dimension& dimension) {
  Path path{.axis = dimension.axis == Axis::column ? 1 : 0, .length = dimension.length};
  if (grid.has_links()) {
    path.medium = Medium::links;
    path.stride = path.sharers = dimension.stride;
    path.wraps = grid.wraps(dimension.axis) &&
                 dimension.length * dimension.stride == grid.length(dimension.axis);
  } else if (grid.network() == Network::nodes) {
    if (dimension.axis == Axis::column) {
      path.sharers = dimension.contenders > 0 ? dimension.contenders : grid.length(Axis::row);
    } else {
      path.medium = Medium::memory;
    }
  }
  return path;
}

double LineModel::latency() const {
  const bool within_node = near_.medium == Medium::memory && far_.length == 1;
  return within_node ? machine_.node_latency : machine_.latency;
}

Cost LineModel::transit(const Path& path, Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (distance == 0) return cost;
  if (path.medium == Medium::memory) {
    const int copies = machine_.through_slots && traffic != Traffic::lone ? 2 : 1;
    cost.wire[path.axis] = copies * bytes / machine_.node_bandwidth;
    return cost;
  }
  int hops = kHopsThroughSwitch;
  int flows = path.sharers;
  if (path.medium == Medium::links) {
    const int shorter = std::max(1, std::min(distance, path.length - distance));
    const int farthest = traffic == Traffic::shift ? path.length - shorter : distance;
    hops = path.stride * (path.wraps ? shorter : farthest);
    if (traffic != Traffic::lone) flows *= shorter;
    // A mirror image finds other links for a shift or between neighbours, but halfway round a ring
    // it takes the very same route.
    if (contention_.mirrored && path.wraps && 2 * distance == path.length) {
      flows *= 2;
    } else if (contention_.mirrored && !(traffic == Traffic::shift && path.wraps)) {
      flows = 2 * flows - 1;
    }
  }
  cost.delay = hops * machine_.hop_delay;
  cost.wire[path.axis] = bytes * flows / machine_.bandwidth;
  return cost;
}

int LineModel::diameter() const {
  const auto across = [](const Path& path) {
    return path.wraps ? path.length / 2 : path.length - 1;
  };
  return across(near_) + across(far_);
}

// Counted on the ranks' real places, as these may follow no pattern. Lone messages are those of one
// level of a tree.
int LineModel::flows_of_busiest_node(Traffic traffic, int distance) const {
  std::vector<int> leaving(far_.length);
  std::vector<int> arriving(far_.length);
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

Cost LineModel::alone(Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (far_.length == 1) {
    cost = transit(near_, traffic, distance, bytes);
  } else if (winds_through_nodes()) {
    Path far = far_;
    far.sharers = flows_of_busiest_node(traffic, distance);
    cost =
        transit(near_, traffic, 1, bytes) + transit(far, traffic, far.sharers > 0 ? 1 : 0, bytes);
  } else {
    const int along = distance % near_.length;
    const bool stays_in_row = traffic != Traffic::shift && near_.length % (2 * distance) == 0;
    const int across = stays_in_row ? 0 : std::max(1, distance / near_.length);
    Path far = far_;
    far.sharers = std::min(far.sharers, traffic == Traffic::lone ? 1 : distance);
    cost = transit(near_, traffic, along, bytes) + transit(far, traffic, across, bytes);
  }
  // A message flows over both paths at once, at the pace of the slower.
  *std::ranges::min_element(cost.wire) = 0;
  cost.processor = 2 * latency() + bytes * combine_per_byte_;
  return cost;
}

Cost LineModel::burst(Traffic traffic, double bytes) const {
  const int peers = size_ - 1;
  Cost cost = alone(Traffic::lone, peers, bytes * peers);
  if (near_.medium == Medium::memory && far_.length == 1) {
    // Messages within a node wait for nothing but the processors that copy them.
    cost.wire = transit(near_, traffic, 1, machine_.through_slots ? bytes * peers : bytes).wire;
  }
  if (winds_through_nodes()) {
    const int senders = traffic == Traffic::lone ? 1 : std::min(grid_->longest_row(), size_ / 2);
    const int receivers = size_ - (traffic == Traffic::lone ? near_.length : senders);
    cost.wire = {0, bytes * senders * receivers / machine_.bandwidth};
  } else if (traffic != Traffic::lone) {
    // The busiest link is the one that cuts the line in half.
    const Path& path = far_.length > near_.length ? far_ : near_;
    const double rows = static_cast<double>(size_) / path.length;
    const double crossing =
        std::floor(0.25 * size_ * size_) / rows / (path.wraps && !contention_.mirrored ? 2 : 1);
    if (path.medium == Medium::links) {
      cost.wire = transit(path, Traffic::lone, 1, bytes * crossing).wire;
    }
  }
  // All but one message's latency hides behind the transfers, if those are long enough.
  const double posting = (peers - 1) * latency() * (traffic == Traffic::lone ? 1 : 2);
  const double hidden = std::min(posting, cost.wire[0] + cost.wire[1]);
  cost.processor += posting;
  cost.delay -= hidden / 2;
  return among_lanes(cost);
}

}  // namespace icc::core
