#include "icc/collectives/planner.h"

#include <utility>

#include "icc/collectives/chunks.h"
#include "icc/collectives/composition.h"
#include "icc/collectives/frame.h"
#include "icc/schedule/placement.h"

namespace icc::core {
namespace {

// An in-place reduce-scatter returns its result at the start of the buffer. Copies run forwards,
// so the two places may overlap.
Schedule move_own_block_to_front(const Shape& shape, int rank) {
  const Range own = shape.input_blocks.empty() ? Range{rank * shape.bytes, shape.bytes}
                                               : shape.input_blocks[rank];
  const Range logical{0, own.length};
  const Script nothing;
  return place({&nothing, 1},
               {.supplied = {{logical, {Buffer::output, own.offset}}},
                .wanted = {{logical, {Buffer::output, 0}}}},
               rank);
}

}  // namespace

Plan make_plan(const Candidate& chosen, const Shape& shape, const Grid& grid, int rank,
               std::int64_t chunk_bytes) {
  Plan plan{{}, chosen.algorithm->name, describe(chosen.recipe, shape.collective)};
  for (const Chunks& chunks : chunks_of(shape, grid.size(), *chosen.algorithm, chunk_bytes)) {
    Frame frame = frame_of(shape, rank, grid.size(), chunks.first);
    const std::vector<Script> lanes = compose(chosen.recipe, grid, rank, shape, frame);
    Schedule& schedule =
        plan.schedules.emplace_back(place(lanes, std::move(frame.placement), rank));
    schedule.repeats = chunks.repeats;
    schedule.stride = chunks.first.length;
  }
  if (shape.in_place && family_of(shape.collective) == Collective::reduce_scatter) {
    plan.schedules.push_back(move_own_block_to_front(shape, rank));
  }
  return plan;
}

}  // namespace icc::core
