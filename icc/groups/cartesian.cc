#include "icc/groups/cartesian.h"

#include <algorithm>
#include <span>
#include <utility>

#include "icc/groups/group.h"

namespace icc::core {
namespace {

// The factors start as ones. It goes at most 31 deep, as each level takes a factor of 2 or more.
bool fill_factors(std::span<int> factors, int product, int most, const std::vector<int>& choices) {
  if (product == 1 || factors.empty()) return product == 1;
  for (const int factor : choices) {
    if (factor > most) break;
    if (factor == 1 || product % factor != 0) continue;
    if (!fill_factors(factors.subspan(1), product / factor, factor, choices)) continue;
    factors.front() = factor;
    return true;
  }
  return false;
}

}  // namespace

Cartesian::Cartesian(std::vector<CartesianAxis> axes)
    : axes_(std::move(axes)), strides_(axes_.size(), 1) {
  for (int axis = dimensions() - 1; axis > 0; --axis)
    strides_[axis - 1] = strides_[axis] * axes_[axis].length;
}

std::optional<int> Cartesian::moved(std::optional<int> rank, int axis,
                                    std::int64_t distance) const {
  if (!rank || distance == 0) return rank;
  const std::int64_t length = axes_[axis].length;
  const int from = coordinate(*rank, axis);
  const std::int64_t to = axes_[axis].is_periodic ? (from + distance % length + length) % length
                                                  : from + std::clamp(distance, -length, length);
  if (to < 0 || to >= length) return {};
  return *rank + static_cast<int>(to - from) * strides_[axis];
}

std::vector<int> even_factors(int product, int count) {
  std::vector<int> factors(count, 1);
  fill_factors(factors, product, product, divisors(product));
  return factors;
}

}  // namespace icc::core
