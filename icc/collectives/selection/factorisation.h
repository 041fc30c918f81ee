// Finds one lane's cheapest hybrid.
//
// Each cut takes a factor of an axis's length, nearest members first, and leaves a member with that
// fraction of its data. What the rest costs depends only on the product so far along each axis, so
// dynamic programming over the divisors finds the best sequence. A lane that has others beside it
// takes the network's axes in rotation, so that they keep out of each other's way.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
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
  static constexpr int kAnyAxis = -1;

  struct Progress {
    std::array<int, kMostAxes> cut{};  // Indices of the divisors that have been cut off each axis.
    int turn = kAnyAxis;               // The axis of the network that the lane is on,
    bool has_begun = true;             // or must begin with.
  };

  struct Option {
    double seconds = std::numeric_limits<double>::infinity();
    std::optional<Stage> cut;  // None if the middle comes next.
    Progress next{};
  };

  int cut_off(const Progress& progress, int axis) const {
    return divisors_[axis][progress.cut[axis]];
  }
  int left(const Progress& progress, int axis) const {
    return divisors_[axis].back() / cut_off(progress, axis);
  }
  bool is_memory(int axis) const { return axis == 0 && problem_.grid.has_memory_axis(); }
  int next_turn(const Progress& progress) const;
  double bytes_at(const Progress& progress) const;
  std::int64_t key_of(const Progress& progress) const;
  const Option& best_from(const Progress& progress);
  void try_cuts(const Progress& progress, int axis, Option& best);
  PricedStage cheapest_cut(const Dimension& dimension, double bytes) const;
  const PricedStage& cheapest(Collective kind, const Dimension& dimension, double bytes);
  double finish(const Progress& progress, int first_axis, LaneRecipe* lane);
  Dimension part_of(int axis, int length, int stride, const Progress& progress) const;
  LaneRecipe trace(Progress progress);

  Problem problem_;
  Cuts cuts_;
  int axes_;
  std::vector<std::vector<int>> divisors_;
  std::unordered_map<std::int64_t, Option> known_;
  std::map<std::tuple<Collective, Axis, int, int, int, double>, PricedStage> stages_;
};

}  // namespace icc::core
