// Sets a stage's knobs to the values that the cost model likes best.
#pragma once

#include <cstdint>
#include <optional>

#include "icc/collectives/selection/recipe.h"

namespace icc::core {

inline constexpr int kMaxRadix = 5;
inline constexpr std::int64_t kMinSegment = 1 << 10;
inline constexpr std::int64_t kMaxSegment = 128 << 10;

// Of middle stages, for `bytes` entering them.
Stage with_best_radix(const Problem& problem, Stage stage, double bytes);
Stage with_best_segment(const Problem& problem, Stage stage, double bytes);

// The cheapest of a tree and the pipelines, with its knobs set.
Stage best_bcast(const Problem& problem, const Dimension& dimension, double bytes);

// The stage that serves the extra ranks, if there are any.
std::optional<Stage> best_for_subgroups(const Problem& problem);

}  // namespace icc::core
