#include "icc/collectives/selection/recipe.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "icc/collectives/algorithms/registry.h"

namespace icc::core {
namespace {

std::string name_of(Axis axis) {
  if (axis == Axis::row) return "row ";
  if (axis == Axis::column) return "column ";
  if (axis == Axis::rows) return "rows ";
  if (axis == Axis::cache) return "cache ";
  if (axis == Axis::socket) return "socket ";
  if (axis == Axis::node) return "node ";
  if (axis == Axis::subgroup) return "team ";  // As benchmark results have always called it.
  return axis < Axis::all ? "axis" + std::to_string(index_of(axis) + 1) + " " : "";
}

std::string describe(const Stage& stage, std::string_view role) {
  const Dimension& dimension = stage.dimension;
  const BuildingBlock& block = *stage.block;
  std::string text(role);
  text.append(":").append(block.shown_as.empty() ? block.name : block.shown_as).append("(");
  text += name_of(dimension.axis) + std::to_string(dimension.length);
  if (dimension.stride > 1) text += ", stride " + std::to_string(dimension.stride);
  if (dimension.mirrored) text += ", mirrored";
  if (stage.knobs.radix > 2) text += ", radix " + std::to_string(stage.knobs.radix);
  if (stage.knobs.variants > 2) {
    text += ", " + std::to_string(stage.knobs.variant + 1) + " of " +
            std::to_string(stage.knobs.variants);
  } else if (stage.knobs.variant > 0) {
    text += ", twin";
  }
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
      text += (text.empty() ? "" : " > ") + describe(stage, core::name_of(role));
    }
  };
  using enum Collective;
  if (reduces(family) || family == barrier) add(lane.subgroups, reduce);
  for (const Stage& stage : lane.subgroups) {
    if (family == allgather) add(std::array{scatter_within(stage)}, gather);
  }
  if (family == bcast || family == scatter) add(lane.scatters, scatter);
  if (reduces(family)) add(lane.cuts, reduce_scatter);
  if (family == reduce) {
    add(inside_out(lane.middle), family);
  } else {
    add(lane.middle, family);
  }
  if (family == reduce || family == gather) add(inside_out(lane.scatters), gather);
  if (family != reduce && family != reduce_scatter) add(inside_out(lane.cuts), allgather);
  for (const Stage& stage : inside_out(lane.subgroups)) {
    if (family == reduce_scatter) {
      add(std::array{scatter_within(stage)}, scatter);
    } else if (family != reduce) {
      add(std::array{stage}, bcast);
    }
  }
  return text;
}

Cost price_once(const Problem& problem, const Stage& stage, double bytes, bool reducing) {
  if (stage.dimension.length == 1) return {};
  return stage.block->price(problem.line(stage.dimension, reducing), bytes, stage.knobs);
}

Cost price_subgroups(const Problem& problem, const Stage& subgroups, double bytes) {
  const Cost whole = price(problem, subgroups, bytes);
  if (has_root(problem.collective)) return whole;
  if (traits_of(problem.collective).blocks == BlockSizes::none)
    return whole + price_once(problem, subgroups, bytes, false);
  const double blocks = bytes * subgroups.dimension.length / problem.grid.size();
  return whole + price(problem, scatter_within(subgroups), blocks);
}

using Timeline = std::vector<Cost>;  // A lane's stages.

Timeline timeline_of(const Problem& problem, const LaneRecipe& lane, double bytes) {
  Timeline timeline;
  timeline.reserve(lane.subgroups.size() + lane.scatters.size() + lane.cuts.size() +
                   lane.middle.size());
  for (const Stage& stage : lane.subgroups) {
    timeline.push_back(price_subgroups(problem, stage, bytes));
  }
  double scattered = bytes;
  for (const Stage& stage : lane.scatters) {
    timeline.push_back(price(problem, stage, scattered));
    scattered /= stage.dimension.length;
  }
  const std::size_t first_cut = timeline.size();
  for (const Stage& stage : lane.cuts) {
    timeline.push_back(price(problem, stage, bytes));
    bytes /= stage.dimension.length;
  }
  for (const Stage& stage : lane.middle) timeline.push_back(price(problem, stage, bytes));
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
        lost += overlap *
                std::inner_product(one.wire.begin(), one.wire.end(), other.wire.begin(), 0.0) /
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

Stage plain_scatter(const Dimension& dimension, bool needs_scratch) {
  const auto is_wanted = [&](const BuildingBlock* block) {
    return block->kind == Collective::scatter && block->fits == nullptr &&
           block->needs_scratch == needs_scratch;
  };
  return {*std::ranges::find_if(registry(), is_wanted), dimension};
}

Cost price(const Problem& problem, const Stage& stage, double bytes) {
  const Collective kind = stage.block->kind;
  Cost cost =
      price_once(problem, stage, bytes, kind != Collective::scatter && reduces(problem.collective));
  if (kind == Collective::allgather && problem.collective == Collective::allreduce) {
    cost += price_once(problem, stage, bytes, false);
  }
  return cost;
}

double predict_seconds(const Problem& problem, const Recipe& recipe) {
  Problem shared = problem;
  shared.contention = {static_cast<int>(recipe.size()), std::ranges::any_of(recipe, is_mirrored)};
  std::vector<Timeline> timelines;
  for (const LaneRecipe& lane : recipe) {
    // A mirror image costs the same as its original, and twin pipelines are priced together.
    if (is_mirrored(lane) || (!lane.middle.empty() && lane.middle.front().knobs.variant > 0))
      continue;
    timelines.push_back(timeline_of(shared, lane, problem.bytes / shared.contention.lanes));
  }
  double slowest = 0;
  double most_lost = 0;
  for (const Timeline& timeline : timelines) {
    slowest =
        std::max(slowest, std::accumulate(timeline.begin(), timeline.end(), Cost{}).seconds());
    double lost = 0;
    for (const Timeline& other : timelines)
      lost += &other == &timeline ? 0 : collisions(timeline, other);
    most_lost = std::max(most_lost, lost);
  }
  return slowest + most_lost;
}

Recipe cheapest_recipe(const Problem& problem, std::vector<Recipe> recipes) {
  if (recipes.size() == 1) return std::move(recipes.front());
  std::vector<double> seconds;
  seconds.reserve(recipes.size());
  for (const Recipe& recipe : recipes) seconds.push_back(predict_seconds(problem, recipe));
  return std::move(recipes[std::ranges::min_element(seconds) - seconds.begin()]);
}

}  // namespace icc::core
