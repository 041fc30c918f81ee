// What decides a design on a machine that cannot be timed, counted on every rank's real schedule.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tools/plan/call.h"

namespace icc::plan {

inline constexpr int kMostRanksCounted = 1 << 14;

// Of all ranks, in one chunk. Steps take memory, and each leaf takes every rank time to plan.
inline constexpr std::int64_t kMostStepsCounted = 1 << 22;
inline constexpr std::int64_t kMostLeavesCounted = 1 << 24;

// A message counts only at the outermost of these that it crosses.
inline constexpr auto kCrossings = std::to_array<std::string_view>(
    {"between nodes", "between sockets", "between caches", "within a cache"});

struct Counts {
  struct Traffic {
    std::int64_t messages = 0;
    double bytes = 0;
  };

  std::int64_t dependent_steps = 0;  // The longest chain of messages, over all chunks.
  std::array<Traffic, kCrossings.size()> traffic{};
  double bytes_copied = 0;  // By all ranks within their nodes. Reducing counts as a copy.
};

// Nothing if the call is past those limits.
std::optional<Counts> count(const Call& call, const core::Candidate& chosen);

}  // namespace icc::plan
