#include "icc/runtime/profile/comparison.h"

namespace icc::core {

// Welford's update, which loses nothing to cancellation.
void Comparison::add(Turn turn, std::int64_t bytes, double seconds) {
  Sample& sample = samples_[bin_of(bytes)][static_cast<int>(turn)];
  const double deviation = seconds - sample.mean;
  sample.mean += deviation / static_cast<double>(++sample.calls);
  sample.squared_deviations += deviation * (seconds - sample.mean);
}

Estimate Comparison::estimate() const {
  const auto variance_of_mean = [](const Sample& sample) {
    const auto calls = static_cast<double>(sample.calls);
    return sample.squared_deviations / (calls - 1) / calls;
  };
  Estimate total;
  for (const auto& [icc, host] : samples_) {
    const std::int64_t calls = icc.calls + host.calls;
    if (icc.calls < kFewestCalls || host.calls < kFewestCalls) {
      total.calls_left_out += calls;
      continue;
    }
    const auto weight = static_cast<double>(calls);
    total.add({.calls = calls,
               .icc_seconds = weight * icc.mean,
               .host_seconds = weight * host.mean,
               .variance = weight * weight * (variance_of_mean(icc) + variance_of_mean(host))});
  }
  return total;
}

}  // namespace icc::core
