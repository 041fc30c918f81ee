// An algorithm as a small tree of building blocks: what is priced, printed and written out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "icc/collectives/algorithms/method.h"
#include "icc/groups/grid.h"
#include "icc/schedule/shape.h"

namespace icc::core {

struct Stage {
  const Method* method;
  Dimension dimension;
  Knobs knobs{};
};

// One share of the vector, on a lane of its own. The lists run from the outside in:
//
//   bcast      scatters  >  middle (bcast)     >  cuts (allgather)
//   reduce     cuts (reduce-scatter)  >  middle (reduce)     >  scatters (gather)
//   allreduce  cuts (reduce-scatter)  >  middle (allreduce)  >  cuts (allgather)
//
// Allgather and reduce-scatter have only cuts, scatter and gather only scatters, and the rest only
// a middle. With one list empty this is InterCom's short or long algorithm; with both, its hybrid.
//
// Rows and columns leave surplus members out. Around all other stages, each team then reduces or
// gathers to its seated member, and gets the result from it by a bcast or a scatter.
struct Colour {
  std::vector<Stage> scatters{};
  std::vector<Stage> middle{};
  std::vector<Stage> cuts{};
  std::optional<Stage> teams{};  // A bcast.
};

using Recipe = std::vector<Colour>;

// For example "scatter:tree(row 4) > bcast:tree(column 3) > allgather:bucket(row 4)".
std::string describe(const Recipe& recipe, Collective collective);

// What the cost model needs to know of a call. All ranks share it.
struct Job {
  const Grid& grid;
  const Machine& machine;
  Collective collective;
  double bytes;  // Of the whole vector.
  Company company{};
};

// The stage that moves single blocks within the teams.
inline Stage dealing(const Stage& teams) { return {&kDirectScatter, teams.dimension}; }

// One stage of each list, for `bytes` entering it.
Cost price_scatter(const Job& job, const Stage& stage, double bytes);
Cost price_middle(const Job& job, const Stage& stage, double bytes);
Cost price_cut(const Job& job, const Stage& stage, double bytes);

double predict_seconds(const Job& job, const Recipe& recipe);

}  // namespace icc::core
