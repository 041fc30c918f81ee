// The shape that a program gives to a communicator. Ranks lie on it in row-major order.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace icc::core {

struct CartesianAxis {
  int length;
  bool is_periodic;
};

class Cartesian {
 public:
  explicit Cartesian(std::vector<CartesianAxis> axes);

  const std::vector<CartesianAxis>& axes() const { return axes_; }
  int dimensions() const { return static_cast<int>(axes_.size()); }
  int coordinate(int rank, int axis) const { return rank / strides_[axis] % axes_[axis].length; }

  // The rank so far along an axis from another. Empty beyond an edge, or from there.
  std::optional<int> moved(std::optional<int> rank, int axis, std::int64_t distance) const;

 private:
  std::vector<CartesianAxis> axes_;
  std::vector<int> strides_;
};

// `count` factors of `product`, the largest first, and each as small as it can be.
std::vector<int> even_factors(int product, int count);

}  // namespace icc::core
