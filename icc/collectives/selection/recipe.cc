#include "icc/collectives/selection/recipe.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace icc::core {
namespace {

std::string describe(const Stage& stage, std::string_view role) {
  const Dimension& dimension = stage.dimension;
  std::string text = std::string(role) + ":" + std::string(stage.method->name) + "(";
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

std::string describe(const Colour& colour, Collective family) {
  std::string text;
  const auto add = [&](const auto& stages, Collective role) {
    for (const Stage& stage : stages) {
      text += (text.empty() ? "" : " > ") + describe(stage, name_of(role));
    }
  };
  using enum Collective;
  if (colour.teams && reduces(family)) add(std::array{*colour.teams}, reduce);
  if (colour.teams && family == allgather) add(std::array{dealing(*colour.teams)}, gather);
  if (family == bcast || family == scatter) add(colour.scatters, scatter);
  if (reduces(family)) add(colour.cuts, reduce_scatter);
  if (family == reduce) {
    add(inside_out(colour.middle), family);
  } else {
    add(colour.middle, family);
  }
  if (family == reduce || family == gather) add(inside_out(colour.scatters), gather);
  if (family != reduce && family != reduce_scatter) add(inside_out(colour.cuts), allgather);
  if (colour.teams && family == reduce_scatter) {
    add(std::array{dealing(*colour.teams)}, scatter);
  } else if (colour.teams && family != reduce) {
    add(std::array{*colour.teams}, bcast);
  }
  return text;
}

Cost price(const Job& job, const Stage& stage, double bytes, bool reducing) {
  if (stage.dimension.length == 1) return {};
  const LineModel line(job.machine, job.grid, stage.dimension, reducing, job.company);
  return stage.method->price(line, bytes, stage.knobs);
}

Cost price_teams(const Job& job, const Stage& teams, double bytes) {
  const Cost whole = price_cut(job, teams, bytes);
  if (has_root(job.collective) || job.collective == Collective::allreduce) return whole;
  const double blocks = bytes * teams.dimension.length / job.grid.size();
  return whole + price_scatter(job, dealing(teams), blocks);
}

using Timeline = std::vector<Cost>;  // A colour's stages.

Timeline price(const Job& job, const Colour& colour, double bytes) {
  Timeline timeline;
  if (colour.teams) timeline.push_back(price_teams(job, *colour.teams, bytes));
  double scattered = bytes;
  for (const Stage& stage : colour.scatters) {
    timeline.push_back(price_scatter(job, stage, scattered));
    scattered /= stage.dimension.length;
  }
  const std::size_t first_cut = timeline.size();
  for (const Stage& stage : colour.cuts) {
    timeline.push_back(price_cut(job, stage, bytes));
    bytes /= stage.dimension.length;
  }
  for (const Stage& stage : colour.middle) timeline.push_back(price_middle(job, stage, bytes));
  if (!colour.scatters.empty())
    std::reverse(timeline.begin() + static_cast<int>(first_cut), timeline.end());
  return timeline;
}

// The time that two colours lose where they want the same axis at once.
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

bool is_mirrored(const Colour& colour) {
  return !colour.cuts.empty() && colour.cuts.front().dimension.mirrored;
}

}  // namespace

std::string describe(const Recipe& recipe, Collective collective) {
  std::string text;
  for (const Colour& colour : recipe) {
    text += (text.empty() ? "" : " | ") + describe(colour, family_of(collective));
  }
  return text;
}

Cost price_scatter(const Job& job, const Stage& stage, double bytes) {
  return price(job, stage, bytes, false);
}

Cost price_middle(const Job& job, const Stage& stage, double bytes) {
  return price(job, stage, bytes, reduces(job.collective));
}

Cost price_cut(const Job& job, const Stage& stage, double bytes) {
  Cost cost = price(job, stage, bytes, reduces(job.collective));
  if (job.collective == Collective::allreduce) cost += price(job, stage, bytes, false);
  return cost;
}

double predict_seconds(const Job& job, const Recipe& recipe) {
  Job shared = job;
  shared.company = {static_cast<int>(recipe.size()), std::ranges::any_of(recipe, is_mirrored)};
  std::vector<Timeline> timelines;
  double slowest = 0;
  for (const Colour& colour : recipe) {
    if (is_mirrored(colour)) continue;  // It costs the same as its original.
    timelines.push_back(price(shared, colour, job.bytes / shared.company.colours));
    slowest = std::max(
        slowest,
        std::accumulate(timelines.back().begin(), timelines.back().end(), Cost{}).seconds());
  }
  // Twin pipelines are priced as a pair already.
  const bool may_collide = timelines.size() == 2 && !recipe.front().cuts.empty();
  return slowest + (may_collide ? collisions(timelines[0], timelines[1]) : 0);
}

}  // namespace icc::core
