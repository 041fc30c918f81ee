#include "icc/collectives/lowering/planner.h"

#include <utility>

#include "icc/collectives/lowering/buffer_map.h"
#include "icc/collectives/lowering/chunks.h"
#include "icc/collectives/lowering/composition.h"
#include "icc/schedule/placement.h"

namespace icc::core {

CallPlan make_plan(const Candidate& chosen, const Shape& shape, const Grid& grid, int rank,
                   std::int64_t chunk_bytes) {
  CallPlan plan{{}, chosen.algorithm->name, describe(chosen.recipe, shape.collective)};
  for (const Chunks& chunks : chunks_of(shape, grid.size(), *chosen.algorithm, chunk_bytes)) {
    BufferMap map = map_buffers(shape, rank, grid.size(), chunks.first);
    const std::vector<Script> lanes = compose(chosen.recipe, grid, rank, shape, map);
    Schedule& schedule = plan.schedules.emplace_back(place(lanes, std::move(map.placement), rank));
    schedule.repeats = chunks.repeats;
    schedule.stride = chunks.first.length;
  }
  return plan;
}

}  // namespace icc::core
