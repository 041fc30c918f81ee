// Which cells of a block go to each neighbour on a grid, and which ghost cells each one fills.
#pragma once

#include <span>

namespace icc::core {

class Halo {
 public:
  // Along one axis of the array, ghost cells included.
  struct Cells {
    long first;
    long count;
  };

  Halo(std::span<const long> extents, std::span<const long> widths, bool has_corners)
      : extents_(extents), widths_(widths), has_corners_(has_corners) {}

  // A direction has a number below this, which is the same on all ranks. Some lead nowhere.
  int directions() const;
  int opposite(int direction) const;
  int step(int direction, int axis) const;  // -1, 0 or 1. Always 0 along an axis without ghosts.

  long length(int axis) const { return extents_[axis] + 2 * widths_[axis]; }
  Cells sent(int axis, int step) const;
  Cells ghosts(int axis, int step) const;

 private:
  std::span<const long> extents_;
  std::span<const long> widths_;
  bool has_corners_;
};

}  // namespace icc::core
