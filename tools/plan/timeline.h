// All the messages of a call, in global steps, found by playing every rank's schedule together.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/plan/call.h"

namespace icc::plan {

struct Message {
  int lane;
  int from;
  int to;
  bool pipelined;
  std::int64_t bytes;
};

// A message's step is the length of the longest chain of its lane's messages that ends with it.
struct Timeline {
  std::vector<std::vector<Message>> steps{};
  std::int64_t chunks = 0;  // Each repeats the steps; they are laid over one another.
};

// Bound as if the call were one chunk, and without their addresses.
struct AllSchedules {
  std::vector<core::Schedule> by_rank;
  std::int64_t chunks = 0;
};

// Nothing if they would have more than so many steps in all.
std::optional<AllSchedules> schedules_of(const Call& call, const core::Candidate& chosen,
                                         std::int64_t most_steps);

Timeline timeline_of(const AllSchedules& schedules);
Timeline timeline_of(const Call& call, const core::Candidate& chosen);

}  // namespace icc::plan
