#include "icc/groups/halo.h"

namespace icc::core {

// With corners, a direction has a digit in base 3 for each axis with ghosts. Without, each axis has
// two directions.
int Halo::directions() const {
  if (!has_corners_) return 2 * static_cast<int>(widths_.size());
  int count = 1;
  for (const long width : widths_) count *= width > 0 ? 3 : 1;
  return count;
}

int Halo::opposite(int direction) const {
  return has_corners_ ? directions() - 1 - direction : direction ^ 1;
}

int Halo::step(int direction, int axis) const {
  if (widths_[axis] == 0) return 0;
  if (!has_corners_) return direction / 2 == axis ? direction % 2 * 2 - 1 : 0;
  for (const long width : widths_.first(axis)) direction /= width > 0 ? 3 : 1;
  return direction % 3 - 1;
}

Halo::Cells Halo::sent(int axis, int step) const {
  return {step > 0 ? extents_[axis] : widths_[axis], step == 0 ? extents_[axis] : widths_[axis]};
}

Halo::Cells Halo::ghosts(int axis, int step) const {
  const Cells inner = sent(axis, step);
  return {inner.first + step * widths_[axis], inner.count};
}

}  // namespace icc::core
