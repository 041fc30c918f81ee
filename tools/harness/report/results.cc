#include "tools/harness/report/results.h"

#include <algorithm>
#include <cmath>

namespace icc::bench {

double spread_of_ratios(std::vector<double> numerators, const std::vector<double>& denominators) {
  numerators.resize(denominators.size());
  for (std::size_t i = 0; i < numerators.size(); ++i) numerators[i] /= denominators[i];
  return spread(numerators);
}

double quantile(std::vector<double> samples, double fraction) {
  std::ranges::sort(samples);
  const double position = fraction * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, samples.size() - 1);
  return std::lerp(samples[below], samples[above], position - static_cast<double>(below));
}

double spread(const std::vector<double>& samples) {
  if (samples.size() < 2) return 0;
  return (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / quantile(samples, 0.5);
}

double Result::speedup_spread() const { return spread_of_ratios(samples.host, samples.icc); }

double Result::over_repeated_spread() const {
  return spread_of_ratios(samples.icc, samples.repeated);
}

double Report::geometric_mean_speedup() const {
  double log_sum = 0;
  for (const Result& result : results) log_sum += std::log(result.speedup());
  return std::exp(log_sum / static_cast<double>(results.size()));
}

double Report::geometric_mean_spread() const {
  std::vector<double> means(std::ranges::max(results, {}, &Result::rounds).rounds, 1);
  for (const Result& result : results) {
    const Samples& samples = result.samples;
    for (std::size_t round = 0; round < means.size(); ++round) {
      const double speedup =
          round < samples.icc.size() ? samples.host[round] / samples.icc[round] : result.speedup();
      means[round] *= std::pow(speedup, 1 / static_cast<double>(results.size()));
    }
  }
  return spread(means);
}

std::vector<Report> Report::groups() const {
  std::vector<Report> reports;
  for (const Result& result : results) {
    if (reports.empty() || reports.back().results.back().group != result.group) {
      reports.push_back({setup, {}});
    }
    reports.back().results.push_back(result);
  }
  return reports;
}

const Result& Report::worst() const {
  return *std::ranges::min_element(results, {}, &Result::speedup);
}

}  // namespace icc::bench
