#include "icc/collectives/lowering/composition.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "icc/collectives/lowering/alltoall.h"

namespace icc::core {
namespace {

// The smallest block of a colour, and a rank that is left with it once all cuts are made.
struct Leaf {
  int owner;
  Range range;
};

using Leaves = std::vector<Leaf>;

Region region_of(const Leaves& leaves) {
  Region region;
  for (const Leaf& leaf : leaves) region.append(leaf.range);
  return region;
}

class Composer {
 public:
  Composer(const Colour& colour, const Grid& grid, int rank, const Shape& shape)
      : colour_(colour), grid_(grid), rank_(rank), shape_(shape) {}

  Script compose(const Frame& frame, int colour, int colours) {
    divide(frame, colour, colours);
    if (!colour_.teams) return among_seated();
    return in_order(into_seat(), grid_.is_seated(rank_) ? among_seated() : Script{}, out_of_seat());
  }

 private:
  Script among_seated() const {
    switch (family_of(shape_.collective)) {
      case Collective::bcast: {
        Script lane = in_order(scatter(), bcast_in_middle(), allgather());
        lane.drop_messages_to(shape_.root, rank_);  // Its buffer may well be read-only.
        return lane;
      }
      case Collective::reduce:
        return in_order(reduce_scatter(), bcast_in_middle().reversed(Action::reduce), gather());
      case Collective::allreduce:
        return in_order(reduce_scatter(), everywhere_in_middle(), allgather());
      case Collective::scatter:
        return scatter();
      case Collective::gather:
        return gather();
      case Collective::allgather:
        return allgather();
      case Collective::reduce_scatter:
        return reduce_scatter();
      default:
        return shape_.collective == Collective::exscan ? exscan() : everywhere_in_middle();
    }
  }

  Script into_seat() const {
    if (reduces(shape_.collective)) return bcast_in_team().reversed(Action::reduce);
    if (shape_.collective == Collective::bcast) return {};
    return scatter_in_team().reversed(Action::receive);
  }

  Script out_of_seat() const {
    if (shape_.collective == Collective::reduce) return {};
    const bool scatters = family_of(shape_.collective) == Collective::reduce_scatter;
    return scatters ? scatter_in_team() : bcast_in_team();
  }

  static Script in_order(Script first, Script second, Script third) {
    first.append(std::move(second));
    first.append(std::move(third));
    return first;
  }

  // A single vector is cut in the order of the stages, so that every message is contiguous.
  void divide(const Frame& frame, int colour, int colours) {
    const std::int64_t element = shape_.element_size;
    for (const Range block : frame.blocks) {
      const int owner = static_cast<int>(leaves_.size());
      leaves_.push_back({owner, even_part(block, colour, colours, element)});
    }
    if (!leaves_.empty()) return;
    std::vector<int> owners{rank_};
    for (const Stage& stage : colour_.cuts) {
      std::vector<int> finer;
      for (const int owner : owners) {
        const Line line = grid_.line(owner, stage.dimension);
        for (int position = 0; position < line.size(); ++position) finer.push_back(line[position]);
      }
      owners = std::move(finer);
    }
    const Range share = even_part(frame.whole, colour, colours, element);
    const int count = static_cast<int>(owners.size());
    for (int index = 0; index < count; ++index) {
      leaves_.push_back({owners[index], even_part(share, index, count, element)});
    }
  }

  // Deals `held` out along a dimension, and keeps this rank's part of it.
  Blocks deal(Leaves& held, const Dimension& dimension) const {
    Blocks blocks(dimension.length);
    const int own = grid_.position(rank_, dimension);
    std::erase_if(held, [&](const Leaf& leaf) {
      const int position = grid_.position(leaf.owner, dimension);
      blocks[position].append(leaf.range);
      return position != own;
    });
    return blocks;
  }

  Region middle_region() const {
    Leaves held = leaves_;
    for (const Stage& stage : colour_.cuts) deal(held, stage.dimension);
    return region_of(held);
  }

  Task task_for(const Stage& stage) const {
    return {.grid = grid_, .line = grid_.line(rank_, stage.dimension), .knobs = stage.knobs};
  }

  Script write(const Stage& stage, const Task& task) const {
    Script lane;
    stage.method->write(task, lane);
    const std::int64_t element = shape_.element_size;
    lane.cut_into_segments((stage.knobs.segment + element - 1) / element * element);
    return lane;
  }

  // The member of the holder's line that is next on the way from the root to this rank.
  int next_holder(int holder, const Dimension& dimension) const {
    return grid_.line(holder, dimension)[grid_.position(rank_, dimension)];
  }

  // Only the lines that the root's data has reached take part in a rooted stage.
  Script write_rooted(const Stage& stage, Task task, int& holder) const {
    task.root = grid_.position(holder, stage.dimension);
    holder = next_holder(holder, stage.dimension);
    return holder == rank_ ? write(stage, task) : Script{};
  }

  Script scatter() const {
    Script lane;
    Leaves held = leaves_;
    int holder = shape_.root;
    for (const Stage& stage : colour_.scatters) {
      Task task = task_for(stage);
      task.blocks = deal(held, stage.dimension);
      lane.append(write_rooted(stage, std::move(task), holder));
    }
    return lane;
  }

  Script allgather() const {
    Script lane;
    Leaves held = leaves_;
    for (const Stage& stage : colour_.cuts) {
      Task task = task_for(stage);
      task.blocks = deal(held, stage.dimension);
      Script inner = write(stage, task);
      inner.append(std::move(lane));
      lane = std::move(inner);
    }
    return lane;
  }

  Script gather() const { return scatter().reversed(Action::receive); }
  Script reduce_scatter() const { return allgather().reversed(Action::reduce); }

  Script bcast_in_middle() const {
    Script lane;
    int holder = shape_.root;
    for (const Stage& stage : colour_.scatters) holder = next_holder(holder, stage.dimension);
    for (const Stage& stage : colour_.middle) {
      Task task = task_for(stage);
      task.whole = middle_region();
      // Columns that share the nodes' links take turns at being each other's twins.
      if (stage.dimension.abreast > 1)
        task.knobs.variant = grid_.position(rank_, grid_.whole(Axis::row));
      lane.append(write_rooted(stage, std::move(task), holder));
    }
    return lane;
  }

  Script everywhere_in_middle() const {
    Script lane;
    for (const Stage& stage : colour_.middle) {
      Task task = task_for(stage);
      task.whole = middle_region();
      lane.append(write(stage, task));
    }
    return lane;
  }

  Script bcast_in_team() const {
    Task task = task_for(*colour_.teams);
    task.whole = region_of(leaves_);
    return write(*colour_.teams, task);
  }

  Script scatter_in_team() const {
    const Stage stage = dealing(*colour_.teams);
    Task task = task_for(stage);
    for (int position = 0; position < task.line.size(); ++position) {
      task.blocks.emplace_back(leaves_[task.line[position]].range);
    }
    return write(stage, task);
  }

  // Each rank passes its vector on to the next, and all but the first then scan.
  Script exscan() const {
    const Region whole = middle_region();
    Script lane;
    lane.round();
    if (rank_ + 1 < grid_.size()) lane.add(send(whole, rank_ + 1));
    if (rank_ == 0) return lane;
    lane.add(receive(whole, rank_ - 1));
    std::vector<int> ranks(grid_.size() - 1);
    std::iota(ranks.begin(), ranks.end(), 1);
    const Line line(std::move(ranks), rank_ - 1);
    lane.append(write(colour_.middle.front(), {.grid = grid_, .line = line, .whole = whole}));
    return lane;
  }

  const Colour& colour_;
  const Grid& grid_;
  int rank_;
  const Shape& shape_;
  Leaves leaves_;
};

}  // namespace

std::vector<Script> compose(const Recipe& recipe, const Grid& grid, int rank, const Shape& shape,
                            const Frame& frame) {
  if (family_of(shape.collective) == Collective::alltoall) {
    return {compose_alltoall(recipe.front().middle, grid, rank, shape.in_place, frame)};
  }
  std::optional<Grid> reseated;
  if (has_root(shape.collective) && !grid.is_seated(shape.root)) {
    reseated.emplace(grid).seat(shape.root);
  }
  std::vector<Script> lanes;
  const int colours = static_cast<int>(recipe.size());
  for (int colour = 0; colour < colours; ++colour) {
    Composer composer(recipe[colour], reseated ? *reseated : grid, rank, shape);
    lanes.push_back(composer.compose(frame, colour, colours));
  }
  return lanes;
}

}  // namespace icc::core
