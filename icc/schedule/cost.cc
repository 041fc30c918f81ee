#include "icc/schedule/cost.h"

#include <algorithm>
#include <cmath>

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
                     bool reducing, Company company)
    : machine_(machine),
      company_(company),
      size_(dimension.length),
      combine_per_byte_(reducing ? 1 / machine.reduce_rate : 0) {
  if (dimension.axis != Axis::all) {
    near_ = track_of(grid, dimension);
  } else if (grid.length(Axis::row) == 1) {
    near_ = track_of(grid, grid.whole(Axis::column));
  } else {
    near_ = track_of(grid, grid.whole(Axis::row));
    far_ = track_of(grid, grid.whole(Axis::column));
  }
}

LineModel::Track LineModel::track_of(const Grid& grid, const Dimension& dimension) {
  Track track{.axis = dimension.axis == Axis::column ? 1 : 0, .length = dimension.length};
  if (grid.has_links()) {
    track.medium = Medium::links;
    track.stride = track.sharers = dimension.stride;
    track.wraps = grid.wraps(dimension.axis) &&
                  dimension.length * dimension.stride == grid.length(dimension.axis);
  } else if (grid.network() == Network::nodes) {
    if (dimension.axis == Axis::row) {
      track.medium = Medium::memory;
    } else {
      track.sharers = grid.length(Axis::row);
    }
  }
  return track;
}

double LineModel::latency() const {
  const bool within_node = near_.medium == Medium::memory && far_.length == 1;
  return within_node ? machine_.node_latency : machine_.latency;
}

Cost LineModel::transit(const Track& track, Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (distance == 0) return cost;
  if (track.medium == Medium::memory) {
    cost.wire[track.axis] = bytes / machine_.node_bandwidth;
    return cost;
  }
  int hops = kHopsThroughSwitch;
  int flows = track.sharers;
  if (track.medium == Medium::links) {
    const int shorter = std::max(1, std::min(distance, track.length - distance));
    const int farthest = traffic == Traffic::shift ? track.length - shorter : distance;
    hops = track.stride * (track.wraps ? shorter : farthest);
    if (traffic != Traffic::lone) flows *= shorter;
    // A mirror image finds other links for a shift or between neighbours, but halfway round a ring
    // it takes the very same route.
    if (company_.mirrored && track.wraps && 2 * distance == track.length) {
      flows *= 2;
    } else if (company_.mirrored && !(traffic == Traffic::shift && track.wraps)) {
      flows = 2 * flows - 1;
    }
  }
  cost.delay = hops * machine_.hop_delay;
  cost.wire[track.axis] = bytes * flows / machine_.bandwidth;
  return cost;
}

int LineModel::diameter() const {
  const auto across = [](const Track& track) {
    return track.wraps ? track.length / 2 : track.length - 1;
  };
  return across(near_) + across(far_);
}

// The other colours' work fits into the time that this one's messages are under way, if that is
// long enough. Even so, now and then a message arrives while the processor is busy.
Cost LineModel::among_colours(Cost cost) const {
  constexpr double kUnlucky = 0.25;
  const double others = (company_.colours - 1) * cost.processor;
  cost.delay += std::max(kUnlucky * others, others - (cost.seconds() - cost.processor));
  return cost;
}

Cost LineModel::round(Traffic traffic, int distance, double bytes) const {
  return among_colours(alone(traffic, distance, bytes));
}

Cost LineModel::alone(Traffic traffic, int distance, double bytes) const {
  Cost cost;
  if (far_.length == 1) {
    cost = transit(near_, traffic, distance, bytes);
  } else {
    const int along = distance % near_.length;
    const bool stays_in_row = traffic != Traffic::shift && near_.length % (2 * distance) == 0;
    const int across = stays_in_row ? 0 : std::max(1, distance / near_.length);
    Track far = far_;
    far.sharers = std::min(far.sharers, traffic == Traffic::lone ? 1 : distance);
    cost = transit(near_, traffic, along, bytes) + transit(far, traffic, across, bytes);
    // A message flows over both tracks at once, at the pace of the slower.
    *std::ranges::min_element(cost.wire) = 0;
  }
  cost.processor = 2 * latency() + bytes * combine_per_byte_;
  return cost;
}

Cost LineModel::burst(Traffic traffic, double bytes) const {
  const int peers = size_ - 1;
  Cost cost = alone(Traffic::lone, peers, bytes * peers);
  // Messages within a node do not wait for one another.
  if (near_.medium == Medium::memory && far_.length == 1) cost.wire[0] /= peers;
  if (traffic != Traffic::lone) {
    // The busiest link is the one that cuts the line in half.
    const Track& track = far_.length > near_.length ? far_ : near_;
    const double rows = static_cast<double>(size_) / track.length;
    const double crossing =
        std::floor(0.25 * size_ * size_) / rows / (track.wraps && !company_.mirrored ? 2 : 1);
    if (track.medium == Medium::links) {
      cost.wire = transit(track, Traffic::lone, 1, bytes * crossing).wire;
    } else if (far_.length > 1) {
      cost.wire = transit(far_, Traffic::lone, 1, bytes * (size_ - near_.length)).wire;
    }
  }
  // All but one message's latency hides behind the transfers, if those are long enough.
  const double posting = (peers - 1) * latency() * (traffic == Traffic::lone ? 1 : 2);
  const double hidden = std::min(posting, cost.wire[0] + cost.wire[1]);
  cost.processor += posting;
  cost.delay -= hidden / 2;
  return among_colours(cost);
}

}  // namespace icc::core
