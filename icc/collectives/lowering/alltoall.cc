#include "icc/collectives/lowering/alltoall.h"

namespace icc::core {

Script compose_alltoall(const std::vector<Stage>& stages, const Grid& grid, int rank, bool in_place,
                        const BufferMap& map) {
  Script script;
  std::vector<Range> outgoing = map.blocks;
  // Only a single swap reads each block just as it is replaced.
  if (in_place && (stages.size() > 1 || !stages.front().block->swaps)) {
    const Range saved = script.spare(map.whole.length);
    script.round(copy(map.whole, saved));
    for (Range& block : outgoing) block.offset += saved.offset;
  }
  const auto task_for = [&](const Stage& stage) {
    const Blocks empty(stage.dimension.length);
    return Task{.grid = grid,
                .line = grid.line(rank, stage.dimension),
                .blocks = empty,
                .incoming = empty,
                .knobs = stage.knobs};
  };

  Task first = task_for(stages.front());
  if (stages.size() == 1) {
    first.blocks.assign(outgoing.begin(), outgoing.end());
    first.incoming.assign(map.incoming.begin(), map.incoming.end());
    stages.front().block->write(first, script);
    return script;
  }

  // A block goes along its sender's row to its receiver's column, and rests at that crossing.
  Task second = task_for(stages.back());
  for (int column = 0; column < first.line.size(); ++column) {
    const Line members = grid.line(first.line[column], stages.back().dimension);
    for (int row = 0; row < members.size(); ++row) {
      Range resting = outgoing[members[row]];
      if (column != first.line.position()) {
        first.blocks[column].append(resting);
        const bool has_arrived = row == second.line.position();
        resting = has_arrived ? map.incoming[first.line[column]] : script.spare(resting.length);
        first.incoming[column].append(resting);
      }
      second.blocks[row].append(resting);
      second.incoming[row].append(map.incoming[members[row]]);
    }
  }
  stages.front().block->write(first, script);
  stages.back().block->write(second, script);
  return script;
}

}  // namespace icc::core
