// The building blocks. Each is written once, for a line, in the direction that spreads data:
// reduce, gather and reduce-scatter are bcast, scatter and allgather reversed.
//
// In the costs, p members move n bytes in all; a message costs alpha, a byte beta, and combining a
// byte gamma. log is to base 2, rounded up.
#pragma once

#include <cstdint>
#include <string_view>

#include "icc/base/range.h"
#include "icc/groups/grid.h"
#include "icc/schedule/cost.h"
#include "icc/schedule/script.h"

namespace icc::core {

// What the cost model sets.
struct Knobs {
  int radix = 2;
  std::int64_t segment = 0;
  int variant = 0;  // Which of several twins that share the work.
};

// Each building block reads the fields that its kind of collective has.
struct Task {
  const Grid& grid;
  Line line;
  int root = 0;       // A position.
  RangeList whole{};  // Of a bcast, an allreduce or a scan.
  Blocks blocks{};    // Of a scatter or an allgather; outgoing in an all-to-all.
  Blocks incoming{};  // Of an all-to-all.
  Knobs knobs{};
};

struct BuildingBlock {
  std::string_view name;
  void (*write)(const Task& task, Script& script);
  Cost (*price)(const LineModel& line, double bytes, const Knobs& knobs);

  // Whether a hybrid should consider it.
  bool (*suits)(const LineModel& line, double bytes) = [](const LineModel&, double) {
    return true;
  };
};

extern const BuildingBlock kTreeBcast;
extern const BuildingBlock kChainBcast;
extern const BuildingBlock kTwinTreeBcast;
extern const BuildingBlock kMeshTreeBcast;
extern const BuildingBlock kTreeScatter;
extern const BuildingBlock kDirectScatter;
extern const BuildingBlock kBucketAllgather;
extern const BuildingBlock kFoldedAllgather;
extern const BuildingBlock kDirectAllgather;
extern const BuildingBlock kSwingAllgather;
extern const BuildingBlock kCirculantAllgather;
extern const BuildingBlock kHalvingAllgather;
extern const BuildingBlock kDoublingAllreduce;
extern const BuildingBlock kStarAllreduce;
extern const BuildingBlock kDoublingScan;
extern const BuildingBlock kChainScan;
extern const BuildingBlock kBruckAlltoall;
extern const BuildingBlock kPairwiseAlltoall;
extern const BuildingBlock kDisseminationBarrier;

}  // namespace icc::core
