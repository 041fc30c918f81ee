// One of two pipelined spanning trees of a mesh that share no directed link. The first runs along
// the root's row and then outwards along every column but the root's own, which it enters from the
// side. Its twin does the same with rows and columns exchanged.
// Cost with k segments a tree: (rows + columns + k - 2) (alpha + n/2k beta). Reversed, it needs a
// commutative operator.

#include <array>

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
  int moved_to(int rank, int offset) const {
    return grid_.line(rank, dimension_)[wrapped(origin_ + offset)];
  }

 private:
  int wrapped(int position) const { return (position + dimension_.length) % dimension_.length; }

  const Grid& grid_;
  Dimension dimension_;
  int origin_;
  int lowest_;
};

struct Point {
  int along;  // The trunk.
  int across;

  bool operator==(const Point&) const = default;
};

int inwards(int offset) { return offset > 0 ? offset - 1 : offset + 1; }

void mesh_tree_bcast(const Task& task, Script& script) {
  const int root = task.line[task.root];
  const int rank = task.line[task.line.position()];
  const bool trunk_is_row = task.knobs.variant % 2 == 0;
  const Offsets along(task.grid, trunk_is_row ? Axis::row : Axis::column, root);
  const Offsets across(task.grid, trunk_is_row ? Axis::column : Axis::row, root);
  const auto rank_at = [&](Point point) {
    return across.moved_to(along.moved_to(root, point.along), point.across);
  };
  const auto parent = [&](Point point) -> Point {
    if (point.across == 0) return {inwards(point.along), 0};
    if (point.along != 0) return {point.along, inwards(point.across)};
    return {along.contains(1) ? 1 : -1, point.across};
  };

  const Point own{along.of(rank), across.of(rank)};
  script.round();
  if (rank != root) script.add(receive(task.whole, rank_at(parent(own))));
  for (const Point step : std::array<Point, 4>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}}) {
    const Point next{own.along + step.along, own.across + step.across};
    if (along.contains(next.along) && across.contains(next.across) && next != Point{0, 0} &&
        parent(next) == own) {
      script.add(send(task.whole, rank_at(next)));
    }
  }
}

Cost mesh_tree_price(const LineModel& mesh, double bytes, const Knobs& knobs) {
  return price_pipeline(mesh, bytes, knobs,
                        {.depth = mesh.diameter() + 1.0, .messages_handled = mesh.wraps() ? 8 : 6});
}

bool is_whole_mesh(const LineModel& line) {
  return line.has_links() && line.grid().is_two_dimensional() && line.size() == line.grid().size();
}

}  // namespace

extern const BuildingBlock kMeshTreeBcast{
    .name = "mesh_trees",
    .kind = Collective::bcast,
    .write = mesh_tree_bcast,
    .price = mesh_tree_price,
    .is_pipeline = true,
    .variants = 2,
    .fits = is_whole_mesh,
    .shown_as = "mesh_tree",
};

}  // namespace icc::core
