#include "icc/collectives/lowering/composition.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "icc/collectives/lowering/alltoall.h"

namespace icc::core {
namespace {

// The smallest block of a lane, and a rank that is left with it once all cuts are made.
struct Leaf {
  int owner;
  Range range;
};

using Leaves = std::vector<Leaf>;

RangeList ranges_of(const Leaves& leaves) {
  RangeList data;
  for (const Leaf& leaf : leaves) data.append(leaf.range);
  return data;
}

class Composer {
 public:
  Composer(const LaneRecipe& lane, const Grid& grid, int rank, const Shape& shape)
      : lane_(lane), grid_(grid), rank_(rank), shape_(shape) {}

  Script compose(const BufferMap& map, int index, int lanes) {
    divide(map, index, lanes);
    if (!lane_.subgroups) return among_leaders();
    return in_order(to_leader(), grid_.is_leader(rank_) ? among_leaders() : Script{},
                    from_leader());
  }

 private:
  Script among_leaders() const {
    switch (family_of(shape_.collective)) {
      case Collective::bcast: {
        Script script = in_order(scatter(), bcast_in_middle(), allgather());
        script.drop_messages_to(shape_.root, rank_);  // Its buffer may well be read-only.
        return script;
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

  Script to_leader() const {
    if (reduces(shape_.collective)) return bcast_in_subgroup().reversed(Action::reduce);
    if (shape_.collective == Collective::bcast) return {};
    return scatter_in_subgroup().reversed(Action::receive);
  }

  Script from_leader() const {
    if (shape_.collective == Collective::reduce) return {};
    const bool scatters = family_of(shape_.collective) == Collective::reduce_scatter;
    return scatters ? scatter_in_subgroup() : bcast_in_subgroup();
  }

  static Script in_order(Script first, Script second, Script third) {
    first.append(std::move(second));
    first.append(std::move(third));
    return first;
  }

  // A single vector is cut in the order of the stages, so that every message is contiguous.
  void divide(const BufferMap& map, int index, int lanes) {
    const std::int64_t element = shape_.element_size;
    for (const Range block : map.blocks) {
      const int owner = static_cast<int>(leaves_.size());
      leaves_.push_back({owner, even_part(block, index, lanes, element)});
    }
    if (!leaves_.empty()) return;
    std::vector<int> owners{rank_};
    for (const Stage& stage : lane_.cuts) {
      std::vector<int> finer;
      for (const int owner : owners) {
        const Line line = grid_.line(owner, stage.dimension);
        for (int position = 0; position < line.size(); ++position) finer.push_back(line[position]);
      }
      owners = std::move(finer);
    }
    const Range share = even_part(map.whole, index, lanes, element);
    const int count = static_cast<int>(owners.size());
    for (int leaf = 0; leaf < count; ++leaf) {
      leaves_.push_back({owners[leaf], even_part(share, leaf, count, element)});
    }
  }

  // Distributes `held` along a dimension, and keeps this rank's part of it.
  Blocks distribute(Leaves& held, const Dimension& dimension) const {
    Blocks blocks(dimension.length);
    const int own = grid_.position(rank_, dimension);
    std::erase_if(held, [&](const Leaf& leaf) {
      const int position = grid_.position(leaf.owner, dimension);
      blocks[position].append(leaf.range);
      return position != own;
    });
    return blocks;
  }

  RangeList middle_ranges() const {
    Leaves held = leaves_;
    for (const Stage& stage : lane_.cuts) distribute(held, stage.dimension);
    return ranges_of(held);
  }

  Task task_for(const Stage& stage) const {
    return {.grid = grid_, .line = grid_.line(rank_, stage.dimension), .knobs = stage.knobs};
  }

  Script write(const Stage& stage, const Task& task) const {
    Script script;
    stage.block->write(task, script);
    const std::int64_t element = shape_.element_size;
    script.cut_into_segments((stage.knobs.segment + element - 1) / element * element);
    return script;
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
    Script script;
    Leaves held = leaves_;
    int holder = shape_.root;
    for (const Stage& stage : lane_.scatters) {
      Task task = task_for(stage);
      task.blocks = distribute(held, stage.dimension);
      script.append(write_rooted(stage, std::move(task), holder));
    }
    return script;
  }

  Script allgather() const {
    Script script;
    Leaves held = leaves_;
    for (const Stage& stage : lane_.cuts) {
      Task task = task_for(stage);
      task.blocks = distribute(held, stage.dimension);
      Script inner = write(stage, task);
      inner.append(std::move(script));
      script = std::move(inner);
    }
    return script;
  }

  Script gather() const { return scatter().reversed(Action::receive); }
  Script reduce_scatter() const { return allgather().reversed(Action::reduce); }

  Script bcast_in_middle() const {
    Script script;
    int holder = shape_.root;
    for (const Stage& stage : lane_.scatters) holder = next_holder(holder, stage.dimension);
    for (const Stage& stage : lane_.middle) {
      Task task = task_for(stage);
      task.whole = middle_ranges();
      // Columns that share the nodes' links take turns at being each other's twins.
      if (stage.dimension.contenders > 1)
        task.knobs.variant = grid_.position(rank_, grid_.whole(Axis::row));
      script.append(write_rooted(stage, std::move(task), holder));
    }
    return script;
  }

  Script everywhere_in_middle() const {
    Script script;
    for (const Stage& stage : lane_.middle) {
      Task task = task_for(stage);
      task.whole = middle_ranges();
      script.append(write(stage, task));
    }
    return script;
  }

  Script bcast_in_subgroup() const {
    Task task = task_for(*lane_.subgroups);
    task.whole = ranges_of(leaves_);
    return write(*lane_.subgroups, task);
  }

  Script scatter_in_subgroup() const {
    const Stage stage = scatter_within(*lane_.subgroups);
    Task task = task_for(stage);
    for (int position = 0; position < task.line.size(); ++position) {
      task.blocks.emplace_back(leaves_[task.line[position]].range);
    }
    return write(stage, task);
  }

  // Each rank passes its vector on to the next, and all but the first then scan.
  Script exscan() const {
    const RangeList whole = middle_ranges();
    Script script;
    script.round();
    if (rank_ + 1 < grid_.size()) script.add(send(whole, rank_ + 1));
    if (rank_ == 0) return script;
    script.add(receive(whole, rank_ - 1));
    std::vector<int> ranks(grid_.size() - 1);
    std::iota(ranks.begin(), ranks.end(), 1);
    const Line line(std::move(ranks), rank_ - 1);
    script.append(write(lane_.middle.front(), {.grid = grid_, .line = line, .whole = whole}));
    return script;
  }

  const LaneRecipe& lane_;
  const Grid& grid_;
  int rank_;
  const Shape& shape_;
  Leaves leaves_;
};

}  // namespace

std::vector<Script> compose(const Recipe& recipe, const Grid& grid, int rank, const Shape& shape,
                            const BufferMap& map) {
  if (family_of(shape.collective) == Collective::alltoall) {
    return {compose_alltoall(recipe.front().middle, grid, rank, shape.in_place, map)};
  }
  std::optional<Grid> rooted;
  if (has_root(shape.collective) && !grid.is_leader(shape.root)) {
    rooted.emplace(grid).make_leader(shape.root);
  }
  std::vector<Script> scripts;
  const int lanes = static_cast<int>(recipe.size());
  for (int index = 0; index < lanes; ++index) {
    Composer composer(recipe[index], rooted ? *rooted : grid, rank, shape);
    scripts.push_back(composer.compose(map, index, lanes));
  }
  return scripts;
}

}  // namespace icc::core
