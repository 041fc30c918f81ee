#include "icc/collectives/selection/recipe.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace icc::core {
namespace {

std::string describe(const Stage& stage, std::string_view role) {
  const Dimension& dimension = stage.dimension;
  std::string text = std::string(role) + ":" + std::string(stage.block->name) + "(";
  constexpr std::array kAxisNames = {"row ", "column ", "", "team "};
  text += kAxisNames.at(static_cast<std::size_t>(dimension.axis));
  text += std::to_string(dimension.length);
  if (dimension.stride > 1) text += ", stride " + std::to_string(dimension.stride);
  if (dimension.mirrored) text += ", mirrored";
  if (stage.knobs.radix > 2) text += ", radix " + std::to_string(stage.knobs.radix);
  if (stage.knobs.variant > 0) text += ", twin";
  if (stage.knobs.segment > 0) text += ", " + std::to_string(stage.knobs.segment) + " B segments";
  return text + ")";
}

std::vector<Stage> inside_out(const std::vector<Stage>& stages) {
  return {stages.rbegin(), stages.rend()};
}

std::string describe(const LaneRecipe& lane, Collective family) {
  std::string text;
  const auto add = [&](const auto& stages, Collective role) {
    for (const Stage& stage : stages) {
      text += (text.empty() ? "" : " > ") + describe(stage, name_of(role));
    }
  };
  using enum Collective;
  if (lane.subgroups && reduces(family)) add(std::array{*lane.subgroups}, reduce);
  if (lane.subgroups && family == allgather)
    add(std::array{scatter_within(*lane.subgroups)}, gather);
  if (family == bcast || family == scatter) add(lane.scatters, scatter);
  if (reduces(family)) add(lane.cuts, reduce_scatter);
  if (family == reduce) {
    add(inside_out(lane.middle), family);
  } else {
    add(lane.middle, family);
  }
  if (family == reduce || family == gather) add(inside_out(lane.scatters), gather);
  if (family != reduce && family != reduce_scatter) add(inside_out(lane.cuts), allgather);
  if (lane.subgroups && family == reduce_scatter) {
    add(std::array{scatter_within(*lane.subgroups)}, scatter);
  } else if (lane.subgroups && family != reduce) {
    add(std::array{*lane.subgroups}, bcast);
  }
  return text;
}

Cost price(const Problem& problem, const Stage& stage, double bytes, bool reducing) {
  if (stage.dimension.length == 1) return {};
  const LineModel line(problem.machine, problem.grid, stage.dimension, reducing,
                       problem.contention);
  return stage.block->price(line, bytes, stage.knobs);
}

Cost price_subgroups(const Problem& problem, const Stage& subgroups, double bytes) {
  const Cost whole = price_cut(problem, subgroups, bytes);
  if (has_root(problem.collective) || problem.collective == Collective::allreduce) return whole;
  const double blocks = bytes * subgroups.dimension.length / problem.grid.size();
  return whole + price_scatter(problem, scatter_within(subgroups), blocks);
}

using Timeline = std::vector<Cost>;  // A lane's stages.

Timeline price(const Problem& problem, const LaneRecipe& lane, double bytes) {
  Timeline timeline;
  if (lane.subgroups) timeline.push_back(price_subgroups(problem, *lane.subgroups, bytes));
  double scattered = bytes;
  for (const Stage& stage : lane.scatters) {
    timeline.push_back(price_scatter(problem, stage, scattered));
    scattered /= stage.dimension.length;
  }
  const std::size_t first_cut = timeline.size();
  for (const Stage& stage : lane.cuts) {
    timeline.push_back(price_cut(problem, stage, bytes));
    bytes /= stage.dimension.length;
  }
  for (const Stage& stage : lane.middle) timeline.push_back(price_middle(problem, stage, bytes));
  if (!lane.scatters.empty())
    std::reverse(timeline.begin() + static_cast<int>(first_cut), timeline.end());
  return timeline;
}

// The time that two lanes lose where they want the same axis at once.
double collisions(const Timeline& first, const Timeline& second) {
  double lost = 0;
  double start = 0;
  for (const Cost& one : first) {
    double other_start = 0;
    for (const Cost& other : second) {
      const double overlap = std::min(start + one.seconds(), other_start + other.seconds()) -
                             std::max(start, other_start);
      if (overlap > 0) {
        lost += overlap * (one.wire[0] * other.wire[0] + one.wire[1] * other.wire[1]) /
                (one.seconds() * other.seconds());
      }
      other_start += other.seconds();
    }
    start += one.seconds();
  }
  return lost;
}

bool is_mirrored(const LaneRecipe& lane) {
  return !lane.cuts.empty() && lane.cuts.front().dimension.mirrored;
}

}  // namespace

std::string describe(const Recipe& recipe, Collective collective) {
  std::string text;
  for (const LaneRecipe& lane : recipe) {
    text += (text.empty() ? "" : " | ") + describe(lane, family_of(collective));
  }
  return text;
}

Cost price_scatter(const Problem& problem, const Stage& stage, double bytes) {
  return price(problem, stage, bytes, false);
}

Cost price_middle(const Problem& problem, const Stage& stage, double bytes) {
  return price(problem, stage, bytes, reduces(problem.collective));
}

Cost price_cut(const Problem& problem, const Stage& stage, double bytes) {
  Cost cost = price(problem, stage, bytes, reduces(problem.collective));
  if (problem.collective == Collective::allreduce) cost += price(problem, stage, bytes, false);
  return cost;
}

double predict_seconds(const Problem& problem, const Recipe& recipe) {
  Problem shared = problem;
  shared.contention = {static_cast<int>(recipe.size()), std::ranges::any_of(recipe, is_mirrored)};
  std::vector<Timeline> timelines;
  double slowest = 0;
  for (const LaneRecipe& lane : recipe) {
    if (is_mirrored(lane)) continue;  // It costs the same as its original.
    timelines.push_back(price(shared, lane, problem.bytes / shared.contention.lanes));
    slowest = std::max(
        slowest,
        std::accumulate(timelines.back().begin(), timelines.back().end(), Cost{}).seconds());
  }
  // Twin pipelines are priced as a pair already.
  const bool may_collide = timelines.size() == 2 && !recipe.front().cuts.empty();
  return slowest + (may_collide ? collisions(timelines[0], timelines[1]) : 0);
}

}  // namespace icc::core
