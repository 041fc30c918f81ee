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

// What the cost model tunes.
struct Knobs {
  int radix = 2;
  std::int64_t segment = 0;
  int variant = 0;  // Which of several twins that share the work.
};

// Each method reads the fields that its kind of collective has.
struct Task {
  const Grid& grid;
  Line line;
  int root = 0;       // A position.
  Region whole{};     // Of a bcast, an allreduce or a scan.
  Blocks blocks{};    // Of a scatter or an allgather; outgoing in an all-to-all.
  Blocks incoming{};  // Of an all-to-all.
  Knobs knobs{};
};

struct Method {
  std::string_view name;
  void (*write)(const Task& task, Script& lane);
  Cost (*price)(const LineModel& line, double bytes, const Knobs& knobs);

  // Whether a hybrid should consider it.
  bool (*suits)(const LineModel& line, double bytes) = [](const LineModel&, double) {
    return true;
  };
};

extern const Method kTreeBcast;
extern const Method kChainBcast;
extern const Method kTwinTreeBcast;
extern const Method kMeshTreeBcast;
extern const Method kTreeScatter;
extern const Method kDirectScatter;
extern const Method kBucketAllgather;
extern const Method kFoldedAllgather;
extern const Method kDirectAllgather;
extern const Method kSwingAllgather;
extern const Method kCirculantAllgather;
extern const Method kHalvingAllgather;
extern const Method kDoublingAllreduce;
extern const Method kStarAllreduce;
extern const Method kDoublingScan;
extern const Method kChainScan;
extern const Method kBruckAlltoall;
extern const Method kPairwiseAlltoall;
extern const Method kDisseminationBarrier;

}  // namespace icc::core
