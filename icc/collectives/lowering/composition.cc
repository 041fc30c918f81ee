#include "icc/collectives/lowering/composition.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "icc/collectives/lowering/alltoall.h"

namespace icc::core {
namespace {

// What is left of a lane's data on one rank once all cuts are made.
struct Portion {
  int owner;
  Range range;
};

using Portions = std::vector<Portion>;

RangeList ranges_of(const Portions& portions) {
  RangeList data;
  for (const Portion& portion : portions) data.append(portion.range);
  return data;
}

class Composer {
 public:
  Composer(const Recipe& recipe, int index, const Grid& grid, int rank, const Shape& shape,
           std::int64_t short_leaves)
      : lane_(recipe[index]),
        index_(index),
        lanes_(static_cast<int>(recipe.size())),
        grid_(grid),
        rank_(rank),
        shape_(shape),
        traits_(traits_of(shape.collective)),
        short_leaves_(short_leaves) {}

  Script compose(int parts) {
    divide(parts);
    return within(lane_.subgroups);
  }

 private:
  Script within(std::span<const Stage> subgroups) const {
    if (subgroups.empty()) return among_leaders();
    const Stage& outer = subgroups.front();
    const bool leads = grid_.position(rank_, outer.dimension) == 0;
    return in_order(to_leader(outer), leads ? within(subgroups.subspan(1)) : Script{},
                    from_leader(outer));
  }

  // A list of stages that the collective has no use for is empty.
  Script among_leaders() const {
    if (traits_.flow == Flow::from_root) {
      Script script = in_order(scatter(), bcast_in_middle(), allgather());
      script.drop_messages_to(shape_.root, rank_);  // Its buffer may well be read-only.
      return script;
    }
    if (traits_.flow == Flow::to_root) {
      return in_order(reduce_scatter(), bcast_in_middle().reversed(Action::reduce), gather());
    }
    if (shape_.collective == Collective::exscan) return exscan();
    return in_order(traits_.reduces ? reduce_scatter() : Script{}, everywhere_in_middle(),
                    traits_.blocks_in == BlocksIn::input ? Script{} : allgather());
  }

  Script to_leader(const Stage& stage) const {
    if (traits_.reduces) return bcast_in_subgroup(stage).reversed(Action::reduce);
    if (traits_.flow == Flow::from_root) return {};
    if (traits_.flow == Flow::none) return bcast_in_subgroup(stage).reversed(Action::receive);
    return scatter_in_subgroup(stage).reversed(Action::receive);
  }

  Script from_leader(const Stage& stage) const {
    if (traits_.flow == Flow::to_root) return {};
    return traits_.blocks_in == BlocksIn::input ? scatter_in_subgroup(stage)
                                                : bcast_in_subgroup(stage);
  }

  static Script in_order(Script first, Script second, Script third) {
    first.append(std::move(second));
    first.append(std::move(third));
    return first;
  }

  // A single vector is cut in the order of the stages, so that every message is contiguous.
  void divide(int parts) {
    if (traits_.flow == Flow::none) return;
    if (traits_.blocks != BlockSizes::none) {
      for (int owner = 0; owner < grid_.size(); ++owner) {
        portions_.push_back({owner, {std::int64_t{owner} * parts + index_, 1}});
      }
      return;
    }

    std::vector<int> owners{rank_};
    for (const Stage& stage : lane_.cuts) {
      std::vector<int> finer;
      for (const int owner : owners) {
        const Line line = grid_.line(owner, stage.dimension);
        for (int position = 0; position < line.size(); ++position) finer.push_back(line[position]);
      }
      owners = std::move(finer);
    }
    const Range share{std::int64_t{index_} * parts, parts};
    const int count = static_cast<int>(owners.size());
    for (int index = 0; index < count; ++index) {
      portions_.push_back({owners[index], even_part(share, index, count, 1)});
    }
  }

  // Distributes `held` along a dimension, and keeps this rank's part of it.
  Blocks distribute(Portions& held, const Dimension& dimension) const {
    Blocks blocks(dimension.length);
    const int own = grid_.position(rank_, dimension);
    std::erase_if(held, [&](const Portion& portion) {
      const int position = grid_.position(portion.owner, dimension);
      blocks[position].append(portion.range);
      return position != own;
    });
    return blocks;
  }

  RangeList middle_ranges() const {
    Portions held = portions_;
    for (const Stage& stage : lane_.cuts) distribute(held, stage.dimension);
    return ranges_of(held);
  }

  Task task_for(const Stage& stage) const {
    return {.grid = grid_,
            .line = grid_.line(rank_, stage.dimension),
            .knobs = stage.knobs,
            .short_leaves = short_leaves_};
  }

  Script write(const Stage& stage, const Task& task) const {
    Script script(index_, traits_.flow == Flow::none);
    stage.block->write(task, script);
    script.cut_into_segments(stage.knobs.segment);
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
    if (lane_.scatters.empty()) return script;
    Portions held = portions_;
    int holder = shape_.root;
    for (const Stage& stage : lane_.scatters) {
      Task task = task_for(stage);
      task.blocks = distribute(held, stage.dimension);
      script.append(write_rooted(stage, std::move(task), holder));
    }
    return script;
  }

  Script allgather(bool will_reduce = false) const {
    Script script;
    if (lane_.cuts.empty()) return script;
    Portions held = portions_;
    for (const Stage& stage : lane_.cuts) {
      Task task = task_for(stage);
      task.blocks = distribute(held, stage.dimension);
      task.will_reduce = will_reduce;
      Script inner = write(stage, task);
      inner.append(std::move(script));
      script = std::move(inner);
    }
    return script;
  }

  Script gather() const { return scatter().reversed(Action::receive); }
  Script reduce_scatter() const { return allgather(true).reversed(Action::reduce); }

  Script bcast_in_middle() const {
    Script script;
    if (lane_.middle.empty()) return script;
    int holder = shape_.root;
    for (const Stage& stage : lane_.scatters) holder = next_holder(holder, stage.dimension);
    for (const Stage& stage : lane_.middle) {
      Task task = task_for(stage);
      task.whole = middle_ranges();
      // Columns that share the nodes' links take turns at being each other's twins.
      if (stage.dimension.contenders > 1)
        task.knobs.variant += lanes_ * grid_.position(rank_, grid_.whole(Axis::row));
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

  Script bcast_in_subgroup(const Stage& stage) const {
    Task task = task_for(stage);
    task.whole = ranges_of(portions_);
    return write(stage, task);
  }

  Script scatter_in_subgroup(const Stage& subgroups) const {
    const Stage stage = scatter_within(subgroups);
    Task task = task_for(stage);
    for (int position = 0; position < task.line.size(); ++position) {
      task.blocks.emplace_back(portions_[task.line[position]].range);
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
    const Stage& stage = lane_.middle.front();
    script.append(
        write(stage, {.grid = grid_, .line = line, .whole = whole, .knobs = stage.knobs}));
    return script;
  }

  const LaneRecipe& lane_;
  int index_;
  int lanes_;
  const Grid& grid_;
  int rank_;
  const Shape& shape_;
  const Traits& traits_;
  std::int64_t short_leaves_;
  Portions portions_;
};

}  // namespace

std::vector<Script> compose(const Recipe& recipe, const Grid& grid, int rank, const Shape& shape,
                            int parts, std::int64_t short_leaves) {
  const bool exchanges = traits_of(shape.collective).blocks_in == BlocksIn::both;
  std::optional<Grid> rooted;
  const bool root_leads =
      grid.has_levels() ? grid.leads_node(shape.root) : grid.is_leader(shape.root);
  if (has_root(shape.collective) && !root_leads) rooted.emplace(grid).lead_from(shape.root);
  std::vector<Script> scripts;
  for (int index = 0; index < std::ssize(recipe); ++index) {
    scripts.push_back(
        exchanges ? compose_alltoall(recipe, index, grid, rank, shape.in_place)
                  : Composer(recipe, index, rooted ? *rooted : grid, rank, shape, short_leaves)
                        .compose(parts));
  }
  return scripts;
}

}  // namespace icc::core
