// Finds one lane's cheapest hybrid.
//
// Each cut takes a factor of the row or column length, nearest members first, and leaves a member
// with that fraction of its data. What the rest costs depends only on the two products so far, so
// dynamic programming over the pairs of divisors finds the best sequence.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "icc/collectives/selection/knobs.h"

namespace icc::core {

// Which cuts a hybrid may make.
struct Cuts {
  bool are_rings = false;                    // One along each whole axis,
  const BuildingBlock* preferred = nullptr;  // except where this fits.
};

class Factorisation {
 public:
  Factorisation(const Problem& problem, Cuts cuts);

  LaneRecipe best();
  LaneRecipe best_starting_along(Axis axis);

 private:
  // Indices of the divisors that have been cut off the row and column lengths.
  using Progress = std::array<int, 2>;

  struct Option {
    double seconds = std::numeric_limits<double>::infinity();
    std::optional<Stage> cut;  // None if the middle comes next.
    Progress next{};
  };

  double bytes_at(Progress progress) const;
  const Option& best_from(Progress progress);
  void try_cuts(Progress progress, int axis, Option& best);
  PricedStage cheapest_cut(const Dimension& dimension, double bytes) const;
  double finish(Progress progress, int first_axis, LaneRecipe* lane) const;
  Dimension part_of(int axis, int length, int stride, Progress progress) const;
  LaneRecipe trace(const Option& first);

  Problem problem_;
  Cuts cuts_;
  std::array<std::vector<int>, 2> divisors_;
  std::vector<std::optional<Option>> known_;
};

}  // namespace icc::core
