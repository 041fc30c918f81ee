#include "icc/schedule/schedule.h"

namespace icc::core {
namespace {

template <typename Item>
std::int64_t bytes_held_by(const std::vector<Item>& items) {
  return static_cast<std::int64_t>(items.capacity() * sizeof(Item));
}

std::int64_t bytes_held_by(const Lane& lane) {
  return bytes_held_by(lane.steps) + bytes_held_by(lane.pieces) + bytes_held_by(lane.round_starts);
}

}  // namespace

std::int64_t CallPlan::bytes_held() const {
  std::int64_t bytes = static_cast<std::int64_t>(sizeof *this + composition.capacity()) +
                       bytes_held_by(schedule.lanes);
  for (const Lane& lane : schedule.lanes) bytes += bytes_held_by(lane);
  return bytes + (schedule.epilogue ? bytes_held_by(*schedule.epilogue) : 0);
}

}  // namespace icc::core
