#include "icc/collectives/lowering/alltoall.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {
namespace {

// A rank always holds one block for each peer. Along the axes that have had their turn the peer's
// coordinates are those of the block's sender, and along the others those of its receiver.
struct Held {
  int peer;
  Range range;
  int axes_to_go = 0;  // Along which it has still to move.
};

// The lanes share out whole blocks, by how far they go. That is the same in both directions, so in
// place a block is replaced in the lane that sent it.
std::vector<Held> blocks_of_lane(const Recipe& recipe, int lane, const Grid& grid, int rank) {
  const std::vector<Stage>& stages = recipe[lane].middle;
  const Line everyone = grid.line(rank, grid.whole(Axis::all_by_place));
  std::vector<Held> blocks;
  for (int place = 0; place < everyone.size(); ++place) {
    Held block{everyone[place], {everyone[place], 1}};
    int hops = 0;
    for (const Stage& stage : stages) {
      const Dimension& line = stage.dimension;
      const int apart = std::abs(grid.position(block.peer, line) - grid.position(rank, line));
      hops += std::min(apart, line.length - apart);
      block.axes_to_go += apart > 0 ? 1 : 0;
    }
    if (block.peer != rank && hops % std::ssize(recipe) == lane) blocks.push_back(block);
  }
  return blocks;
}

void save(std::vector<Held>& blocks, Script& script) {
  RangeList originals;
  for (const Held& block : blocks) originals.append(block.range);
  const Range saved = script.spare(originals);
  script.round(copy(originals, saved));
  std::int64_t next = saved.offset;
  for (Held& block : blocks) block.range.offset = next++;
}

}  // namespace

Script compose_alltoall(const Recipe& recipe, int lane, const Grid& grid, int rank, bool in_place) {
  const std::vector<Stage>& stages = recipe[lane].middle;
  Script script(lane);
  std::vector<Held> blocks = blocks_of_lane(recipe, lane, grid, rank);
  // Only a single swap reads each block just as it is replaced.
  if (in_place && (stages.size() > 1 || !stages.front().block->swaps)) save(blocks, script);

  for (const Stage& stage : stages) {
    const Blocks empty(stage.dimension.length);
    Task task{.grid = grid,
              .line = grid.line(rank, stage.dimension),
              .blocks = empty,
              .incoming = empty,
              .knobs = stage.knobs};
    std::vector<std::vector<Held*>> by_position(task.line.size());
    for (Held& block : blocks)
      by_position[grid.position(block.peer, stage.dimension)].push_back(&block);
    by_position[task.line.position()].clear();
    for (int position = 0; position < task.line.size(); ++position) {
      for (Held* block : by_position[position]) {
        task.blocks[position].append(block->range);
        block->range = --block->axes_to_go == 0
                           ? incoming_block(block->peer, rank, grid.size(), in_place)
                           : script.spare(block->range);
        task.incoming[position].append(block->range);
      }
    }
    stage.block->write(task, script);
  }
  return script;
}

}  // namespace icc::core
