// A turn: several timed calls of one side of a comparison, with the ranks in step.
#pragma once

#include <functional>

#include "tools/harness/mpi_job.h"
#include "tools/harness/timing.h"

namespace icc::bench {

// Makes that many calls, and returns the mean seconds a call on the slowest rank.
using Turn = std::function<double(int calls)>;

// The body of a Turn. Before each call(), untimed, come prepare(index of the call) and a barrier.
template <typename Prepare, typename Timed>
double time_turn(const MpiJob& job, int calls, Prepare prepare, Timed call) {
  double seconds = 0;
  for (int i = 0; i < calls; ++i) {
    prepare(i);
    job.barrier();
    seconds += time_batch(1, call);
  }
  return MpiJob::largest(seconds) / calls;
}

using Action = std::function<void()>;

// For calls long enough that going through a std::function does not show.
inline Turn turn_of(const MpiJob& job, const Action& prepare, const Action& call) {
  return [&job, prepare, call](int calls) {
    return time_turn(
        job, calls, [&](int /*index*/) { prepare(); }, call);
  };
}

}  // namespace icc::bench
