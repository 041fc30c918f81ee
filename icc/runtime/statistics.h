// What ICC_STATS prints: this rank's calls, by collective.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "icc/schedule/shape.h"

namespace icc::core {

class Statistics {
 public:
  void add(Collective collective, std::string_view algorithm, std::int64_t bytes, double seconds);
  void print();

 private:
  struct Tally {
    std::int64_t calls = 0;
    std::int64_t bytes = 0;
    double seconds = 0;
    std::map<std::string_view, std::int64_t> algorithms;
  };

  std::mutex mutex_;
  std::array<Tally, kCollectiveNames.size()> tallies_;
};

// Starts a row of the statistics.
std::string statistics_row(Collective collective, std::int64_t calls);

}  // namespace icc::core
