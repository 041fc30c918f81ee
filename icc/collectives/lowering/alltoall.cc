#include "icc/collectives/lowering/alltoall.h"

#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {

Script compose_alltoall(const std::vector<Stage>& stages, const Grid& grid, int rank,
                        bool in_place) {
  Script script;
  std::vector<Range> outgoing;
  std::vector<Range> incoming;
  for (int peer = 0; peer < grid.size(); ++peer) {
    outgoing.push_back({peer, 1});
    incoming.push_back(incoming_block(peer, rank, grid.size(), in_place));
  }
  // Only a single swap reads each block just as it is replaced.
  if (in_place && (stages.size() > 1 || !stages.front().block->swaps)) {
    const Range whole{0, grid.size()};
    const Range saved = script.spare(whole);
    script.round(copy(whole, saved));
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
    first.incoming.assign(incoming.begin(), incoming.end());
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
        resting = has_arrived ? incoming[first.line[column]] : script.spare(resting);
        first.incoming[column].append(resting);
      }
      second.blocks[row].append(resting);
      second.incoming[row].append(incoming[members[row]]);
    }
  }
  stages.front().block->write(first, script);
  stages.back().block->write(second, script);
  return script;
}

}  // namespace icc::core
