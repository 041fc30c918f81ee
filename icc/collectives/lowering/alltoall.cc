#include "icc/collectives/lowering/alltoall.h"

namespace icc::core {

Script compose_alltoall(const std::vector<Stage>& stages, const Grid& grid, int rank, bool in_place,
                        const Frame& frame) {
  Script lane;
  std::vector<Range> outgoing = frame.blocks;
  // Only a single swap reads each block just as it is replaced.
  if (in_place && (stages.size() > 1 || stages.front().method != &kPairwiseAlltoall)) {
    const Range saved = lane.spare(frame.whole.length);
    lane.round(copy(frame.whole, saved));
    for (Range& block : outgoing) block.offset += saved.offset;
  }
  const auto task_for = [&](const Stage& stage) {
    const Blocks empty(stage.dimension.length);
    return Task{
        .grid = grid, .line = grid.line(rank, stage.dimension), .blocks = empty, .incoming = empty};
  };

  Task first = task_for(stages.front());
  if (stages.size() == 1) {
    first.blocks.assign(outgoing.begin(), outgoing.end());
    first.incoming.assign(frame.incoming.begin(), frame.incoming.end());
    stages.front().method->write(first, lane);
    return lane;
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
        resting = has_arrived ? frame.incoming[first.line[column]] : lane.spare(resting.length);
        first.incoming[column].append(resting);
      }
      second.blocks[row].append(resting);
      second.incoming[row].append(frame.incoming[members[row]]);
    }
  }
  stages.front().method->write(first, lane);
  stages.back().method->write(second, lane);
  return lane;
}

}  // namespace icc::core
