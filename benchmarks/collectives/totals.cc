#include "benchmarks/collectives/totals.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "benchmarks/collectives/expected.h"

namespace icc::bench {
namespace {

// A signed 53-bit integer times 2^0 to 2^31, so that 128 bits hold the sum of 2^43 of them.
double addend(int rank, long position, int seed) {
  constexpr std::int64_t kDropped = 1 << 11;
  constexpr std::uint64_t kScales = 32;
  const std::uint64_t bits = scramble(rank, position, seed);
  const std::int64_t significand = static_cast<std::int64_t>(bits) / kDropped;
  return static_cast<double>(significand) * static_cast<double>(1U << (bits % kScales));
}

}  // namespace

void prepare_total(const Operands& operands, int seed) {
  for (long i = 0; i < operands.length; ++i) operands.input[i] = addend(operands.rank, i, seed);
  operands.output[0] = std::numeric_limits<double>::quiet_NaN();
}

std::string find_wrong_total(const Operands& operands, int seed, bool exact) {
  __int128_t sum = 0;
  double magnitude = 0;
  for (int rank = 0; rank < operands.ranks; ++rank) {
    for (long i = 0; i < operands.length; ++i) {
      const double value = addend(rank, i, seed);
      sum += static_cast<__int128_t>(value);
      magnitude += std::abs(value);
    }
  }
  const auto rounded = static_cast<double>(sum);
  const double additions = operands.length + operands.ranks;  // On the longest chain.
  const double slack = exact ? 0 : additions * std::numeric_limits<double>::epsilon() * magnitude;
  if (std::abs(operands.output[0] - rounded) <= slack) return {};
  return describe_wrong_element(operands, 0, rounded);
}

}  // namespace icc::bench
