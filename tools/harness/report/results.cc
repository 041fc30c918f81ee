#include "tools/harness/report/results.h"

#include <algorithm>
#include <cmath>

namespace icc::bench {

double Report::geometric_mean_speedup() const {
  double log_sum = 0;
  for (const Result& result : results) log_sum += std::log(result.speedup());
  return std::exp(log_sum / static_cast<double>(results.size()));
}

const Result& Report::worst() const {
  return *std::ranges::min_element(results, {}, &Result::speedup);
}

}  // namespace icc::bench
