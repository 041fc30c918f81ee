// What each collective promises, stated without reference to any algorithm.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "icc/base/range.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"

namespace icc::core {

// Part of an output buffer holds the bytes at `origin` of ranks first to last, combined.
struct Promise {
  Range output;
  std::int64_t origin;
  int first;
  int last;
};

struct Contract {
  Buffer supplied_in;
  std::vector<Range> supplied;
  std::vector<Promise> promises;
};

Contract contract_for(int rank, std::span<const Shape> shapes);

}  // namespace icc::core
