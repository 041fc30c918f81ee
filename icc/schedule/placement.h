// Turns scripts into a schedule, by deciding where each part of the logical vector lives.
//
// A part stays where the caller supplied it until it is first written. From then on it lives where
// the caller wants it, or else in scratch. So no algorithm begins or ends with a needless copy.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "icc/base/range.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/script.h"

namespace icc::core {

struct Extent {
  Range logical;
  Place place;
};

struct Placement {
  // Leaves that lie this far apart have the same size in any call. That holds in scratch too.
  std::int64_t period = 1;

  std::vector<Extent> supplied{};
  std::vector<Extent> wanted{};

  // Likewise, but its place holds supplied data that the lanes need, so it goes there last.
  std::optional<Extent> wanted_last{};
};

// No lane may touch a part that another writes.
Schedule place(std::span<const Script> lanes, Placement placement, int rank);

}  // namespace icc::core
