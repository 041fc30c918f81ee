// All the messages of a call, in global steps, found by playing every rank's schedule together.
#pragma once

#include <cstdint>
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
  std::vector<std::vector<Message>> steps;
  std::int64_t chunks = 0;  // Each repeats the steps; they are laid over one another.
};

Timeline timeline_of(const Call& call, const core::Candidate& chosen);

}  // namespace icc::plan
