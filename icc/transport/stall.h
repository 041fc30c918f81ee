// A wait that outlasted ICC_TIMEOUT. Each layer that it passes adds what it knows.
#pragma once

#include <vector>

#include "icc/base/failure.h"

namespace icc::core {

struct Stall : Failure {
  explicit Stall(bool notified)
      : Failure(Code::timeout,
                "another rank did not join in within ICC_TIMEOUT; check that all ranks make the "
                "same calls in the same order"),
        was_notified(notified) {}

  bool was_notified;  // Another rank timed out first, and has reported it.
  int round = 0;
  int rounds = 0;
  std::vector<int> awaited;  // World ranks.
};

}  // namespace icc::core
