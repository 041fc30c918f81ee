// Times operations on all ranks together, so that every rank gets the same figures.
#pragma once

#include <functional>
#include <vector>

#include "tools/harness/mpi_job.h"

namespace icc::tune {

// Empty on a rank that takes no part.
using Operation = std::function<void()>;

class Stopwatch {
 public:
  Stopwatch(const bench::MpiJob& job, bool quick);

  // The median seconds of each. They take turns, so that a busy spell slows them alike.
  std::vector<double> time(const std::vector<Operation>& operations) const;

 private:
  double batch(const Operation& operation, int calls) const;

  const bench::MpiJob& job_;
  double batch_seconds_;
  int rounds_;
};

}  // namespace icc::tune
