// The experiment behind ICC_COMPARE: whose turn a call is, and what the two sides' times show.
#pragma once

#include <array>
#include <cstdint>

#include "icc/base/hash.h"
#include "icc/runtime/profile/tally.h"

namespace icc::core {

enum class Turn : std::uint8_t { icc, host };

// Pseudo-random, so that no pattern in the program's calls can fall in step with it.
constexpr Turn turn_of(std::uint64_t seed, std::uint64_t call_number) {
  return scramble(scramble(0, seed), call_number) >> 63 == 0 ? Turn::icc : Turn::host;
}

// Of one collective on one rank. Only calls in one bin of lengths are compared with each other.
class Comparison {
 public:
  static constexpr int kFewestCalls = 5;  // On each side, for a bin to count.

  void add(Turn turn, std::int64_t bytes, double seconds);
  Estimate estimate() const;

 private:
  struct Sample {
    std::int64_t calls = 0;
    double mean = 0;
    double squared_deviations = 0;
  };

  std::array<std::array<Sample, 2>, kBins> samples_{};
};

}  // namespace icc::core
