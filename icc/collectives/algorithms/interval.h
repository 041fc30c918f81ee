// Recursive halving of a member list. The tree, doubling and halving algorithms all cut it here,
// which is why they bracket a reduction alike, whatever its root and length.
#pragma once

namespace icc::core {

struct Interval {
  int begin;
  int end;

  int size() const { return end - begin; }
  bool contains(int position) const { return begin <= position && position < end; }

  Interval left() const { return {begin, begin + (size() + 1) / 2}; }
  Interval right() const { return {left().end, end}; }
  Interval half_with(int position) const { return left().contains(position) ? left() : right(); }
  Interval half_without(int position) const { return left().contains(position) ? right() : left(); }
};

}  // namespace icc::core
