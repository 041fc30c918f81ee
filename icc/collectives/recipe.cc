#include "icc/collectives/recipe.h"

#include <algorithm>

namespace icc::core {
namespace {

std::string describe(const Stage& stage, std::string_view role) {
  const Dimension& dimension = stage.dimension;
  std::string text = std::string(role) + ":" + std::string(stage.method->name) + "(";
  if (dimension.axis != Axis::all) text += dimension.axis == Axis::row ? "row " : "column ";
  text += std::to_string(dimension.length);
  if (dimension.stride > 1) text += ", stride " + std::to_string(dimension.stride);
  if (dimension.mirrored) text += ", mirrored";
  if (stage.knobs.radix > 2) text += ", radix " + std::to_string(stage.knobs.radix);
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
  if (family == bcast || family == scatter) add(colour.scatters, scatter);
  if (reduces(family)) add(colour.cuts, reduce_scatter);
  if (family == reduce) {
    add(inside_out(colour.middle), family);
  } else {
    add(colour.middle, family);
  }
  if (family == reduce || family == gather) add(inside_out(colour.scatters), gather);
  if (family != reduce && family != reduce_scatter) add(inside_out(colour.cuts), allgather);
  return text;
}

Cost price(const Job& job, const Stage& stage, double bytes, bool reducing) {
  if (stage.dimension.length == 1) return {};
  const LineModel line(job.machine, job.grid, stage.dimension, reducing);
  return stage.method->price(line, bytes, stage.knobs);
}

Cost price(const Job& job, const Colour& colour, double bytes) {
  Cost cost;
  double scattered = bytes;
  for (const Stage& stage : colour.scatters) {
    cost += price_scatter(job, stage, scattered);
    scattered /= stage.dimension.length;
  }
  for (const Stage& stage : colour.cuts) {
    cost += price_cut(job, stage, bytes);
    bytes /= stage.dimension.length;
  }
  for (const Stage& stage : colour.middle) cost += price_middle(job, stage, bytes);
  return cost;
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
  double slowest = 0;
  for (const Colour& colour : recipe) {
    const Cost cost = price(job, colour, job.bytes / static_cast<double>(recipe.size()));
    slowest = std::max(slowest, cost.seconds());
  }
  return slowest;
}

}  // namespace icc::core
