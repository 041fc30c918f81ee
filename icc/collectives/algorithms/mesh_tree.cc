// One of several pipelined spanning trees of a mesh or torus that share no directed link. Each
// leaves the root along its own axis, the trunk, and then spreads along the other axes in turn. The
// nodes that are level with the root along the trunk are leaves, and are entered from the side.
// A ring can be the trunk of two trees, which go round it in opposite directions. So there is a
// tree for each link of a torus's root, or of a mesh's corner.
// Cost with t trees of k segments: (depth + k - 1) (alpha + n/tk beta). The depth is the diameter,
// plus one hop or half a ring. Reversed, it needs a commutative operator.

#include <algorithm>
#include <vector>

#include "icc/collectives/algorithms/building_block.h"
#include "icc/collectives/algorithms/pipeline.h"

namespace icc::core {
namespace {

// Distances from the root along one axis. On a torus the root is in the middle.
class Offsets {
 public:
  Offsets(const Grid& grid, Axis axis, int root)
      : grid_(grid),
        dimension_(grid.whole(axis)),
        origin_(grid.position(root, dimension_)),
        lowest_(grid.wraps(axis) ? -((dimension_.length - 1) / 2) : -origin_) {}

  bool contains(int offset) const {
    return lowest_ <= offset && offset < lowest_ + dimension_.length;
  }
  int of(int rank) const {
    return wrapped(grid_.position(rank, dimension_) - origin_ - lowest_) + lowest_;
  }
  int beside(int rank, int step) const {
    return grid_.line(rank, dimension_)[wrapped(grid_.position(rank, dimension_) + step)];
  }

 private:
  int wrapped(int position) const { return (position + dimension_.length) % dimension_.length; }

  const Grid& grid_;
  Dimension dimension_;
  int origin_;
  int lowest_;
};

struct Trunk {
  Axis axis;
  int direction = 0;  // Round a ring, or 0 for both ways from the root.
};

// One along each axis, and then a second along each ring, until there are `wanted`.
std::vector<Trunk> trunks_of(const Grid& grid, int wanted) {
  std::vector<Trunk> trunks;
  for (const Axis axis : grid.linked_axes()) trunks.push_back({axis});
  for (std::size_t index = 0, axes = trunks.size(); index < axes; ++index) {
    if (std::ssize(trunks) >= wanted || !grid.is_ring(trunks[index].axis)) continue;
    trunks[index].direction = 1;
    trunks.push_back({trunks[index].axis, -1});
  }
  return trunks;
}

int count_trunks(const Grid& grid) { return static_cast<int>(trunks_of(grid, kMaxLanes).size()); }

int sign(int offset) { return offset > 0 ? 1 : -1; }

// `axes` are in the order in which the tree spreads along them, backwards, so the trunk is last.
int parent_of(int rank, const std::vector<Offsets>& axes, int direction) {
  const Offsets& trunk = axes.back();
  const int along = trunk.of(rank);
  if (along == 0)
    return trunk.beside(rank, direction != 0 ? direction : trunk.contains(1) ? 1 : -1);
  if (sign(along) == -direction) return trunk.beside(rank, -direction);
  const Offsets& last = *std::ranges::find_if(axes, [&](auto& axis) { return axis.of(rank) != 0; });
  return last.beside(rank, -sign(last.of(rank)));
}

void mesh_tree_bcast(const Task& task, Script& script) {
  const int root = task.line[task.root];
  const int rank = task.line[task.line.position()];
  const Trunk trunk =
      trunks_of(task.grid, task.knobs.variants)[task.knobs.variant % task.knobs.variants];
  std::vector<Axis> order = task.grid.linked_axes();
  std::rotate(order.begin(), std::ranges::find(order, trunk.axis) + 1, order.end());
  std::vector<Offsets> axes;
  axes.reserve(order.size());
  for (const Axis axis : order) axes.emplace_back(task.grid, axis, root);

  script.round();
  if (rank != root) script.add(receive(task.whole, parent_of(rank, axes, trunk.direction)));
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    for (const int step : {1, -1}) {
      const int next = axis->beside(rank, step);
      if (next == root || (step == -1 && next == axis->beside(rank, 1))) continue;
      if (parent_of(next, axes, trunk.direction) == rank) script.add(send(task.whole, next));
    }
  }
}

Cost mesh_tree_price(const LineModel& mesh, double bytes, const Knobs& knobs) {
  const Grid& grid = mesh.grid();
  int detour = 1;
  for (const Trunk& trunk : trunks_of(grid, knobs.variants)) {
    if (trunk.direction != 0) detour = std::max(detour, (grid.length(trunk.axis) - 1) / 2);
  }
  // The ranks of a node share its links, and each has its own trees.
  const int trees = mesh.lanes() * mesh.contenders();
  const int sharing = (trees + knobs.variants - 1) / knobs.variants;
  const int links = 2 * static_cast<int>(grid.linked_axes().size());
  // While the pipelines fill, a segment now and then waits for the other trees' messages.
  const Cost waiting{.delay = 4 * std::max(0, mesh.lanes() - 2) * mesh.latency()};
  return waiting +
         price_pipeline(mesh, bytes, knobs,
                        {.depth = static_cast<double>(mesh.diameter() + detour),
                         .link_load = static_cast<double>(sharing) / mesh.contenders(),
                         .messages_handled = mesh.lanes() + links + (mesh.wraps() ? 2 : 0)});
}

bool is_whole_mesh(const LineModel& line) {
  return line.has_links() && line.size() == line.grid().nodes() && count_trunks(line.grid()) > 1;
}

}  // namespace

extern const BuildingBlock kMeshTreeBcast{
    .name = "mesh_trees",
    .kind = Collective::bcast,
    .write = mesh_tree_bcast,
    .price = mesh_tree_price,
    .is_pipeline = true,
    .variants = 2,
    .most_variants = count_trunks,
    .fits = is_whole_mesh,
    .suits = no_hybrid,
    .shown_as = "mesh_tree",
};

}  // namespace icc::core
