#include "tools/plan/bound.h"

#include <algorithm>
#include <vector>

namespace icc::plan {
namespace {

using namespace core;

// Divides the nodes in two.
struct Cut {
  double share;  // Of the ranks, on the root's side.
  double links;  // That lead across, one way.
};

class Network {
 public:
  explicit Network(const Call& call)
      : topology_(call.topology()),
        root_(call.shape().root),
        is_rooted_(has_root(call.shape().collective)) {
    const int first = topology_.has_memory_axis() ? 1 : 0;
    for (int axis = first; axis < std::ssize(topology_.axes()); ++axis) {
      if (side(axis).has_links() && side(axis).length > 1) linked_.push_back(axis);
    }
  }

  // To the farthest node from the root, or from any.
  int hops() const {
    int hops = linked_.empty() ? 2 : 0;
    for (const int axis : linked_) {
      const int last = side(axis).length - 1;
      const int from = is_rooted_ ? topology_.coordinate(root_, axis) : 0;
      hops += wraps(axis) ? (last + 1) / 2 : std::max(from, last - from);
    }
    return hops;
  }

  // Each direction counts. Behind a switch every message takes one link from a node to it.
  double links() const {
    double links = linked_.empty() ? topology_.nodes() : 0;
    for (const int axis : linked_)
      links += 2 * lines_along(axis) * (side(axis).length - (wraps(axis) ? 0 : 1));
    return links;
  }

  // Round the root's node, and through the middle of each axis.
  std::vector<Cut> cuts() const {
    std::vector<Cut> cuts{
        {share([&](int rank) { return topology_.node_of(rank); }), linked_.empty() ? 1.0 : 0.0}};
    for (const int axis : linked_) {
      const int length = side(axis).length;
      const int at = topology_.coordinate(root_, axis);
      cuts.front().links += wraps(axis) || (0 < at && at < length - 1) ? 2 : 1;
      cuts.push_back(
          {share([&](int rank) { return topology_.coordinate(rank, axis) < length / 2; }),
           lines_along(axis) * (wraps(axis) ? 2 : 1)});
    }
    return cuts;
  }

 private:
  const MachineAxis& side(int axis) const { return topology_.axes()[axis]; }
  bool wraps(int axis) const { return side(axis).medium == Medium::ring; }
  double lines_along(int axis) const { return 1.0 * topology_.nodes() / side(axis).length; }

  template <typename Label>
  double share(Label label) const {
    int alike = 0;
    for (int rank = 0; rank < topology_.ranks(); ++rank)
      alike += label(rank) == label(root_) ? 1 : 0;
    return 1.0 * alike / topology_.ranks();
  }

  const Topology& topology_;
  int root_;
  bool is_rooted_;
  std::vector<int> linked_;
};

// In the busier direction.
double vectors_across(const Cut& cut, Collective collective, int ranks) {
  const Traits& traits = traits_of(collective);
  if (traits.blocks == BlockSizes::none) return 1;
  if (traits.blocks_in == BlocksIn::both) return ranks * cut.share * (1 - cut.share);
  return has_root(collective) ? 1 - cut.share : std::max(cut.share, 1 - cut.share);
}

// Over all links. Where the blocks are private, a cut always says more.
double vectors_sent(Collective collective, int nodes) {
  const Collective family = family_of(collective);
  if (family == Collective::gather || family == Collective::scatter ||
      family == Collective::alltoall)
    return 0;
  return (nodes - 1.0) * (collective == Collective::allreduce ? 2 : 1);
}

}  // namespace

std::optional<double> bound_seconds(const Call& call) {
  const int nodes = call.topology().nodes();
  if (call.grid().nodes() < nodes) return {};
  if (nodes == 1) return 0;
  const Collective collective = call.shape().collective;
  const Network network(call);
  double vectors = vectors_sent(collective, nodes) / network.links();
  for (const Cut& cut : network.cuts())
    vectors = std::max(vectors, vectors_across(cut, collective, call.ranks()) / cut.links);
  const Machine& machine = call.policy().machine;
  const bool is_silent = call.bytes() == 0 && collective != Collective::barrier;
  return std::max(is_silent ? 0 : network.hops() * machine.hop_delay,
                  vectors * static_cast<double>(call.bytes()) / machine.bandwidth);
}

}  // namespace icc::plan
