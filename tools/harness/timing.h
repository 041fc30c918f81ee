// The timing loop of the benchmarks and the tools. It uses no MPI.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace icc::bench {

// The seconds that so many calls take in all, back to back.
template <typename Timed>
double time_batch(std::int64_t calls, Timed&& call) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t i = 0; i < calls; ++i) call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// After one call to warm up, doubles the calls until `in_a_row` batches have each lasted `seconds`.
// run_batch(calls) makes that many, and returns their time.
template <typename RunBatch>
int calls_to_fill(double seconds, int in_a_row, RunBatch&& run_batch) {
  constexpr int kMostCalls = 1 << 20;
  run_batch(1);
  int calls = 1;
  for (int long_batches = 0; long_batches < in_a_row && calls < kMostCalls;) {
    long_batches = run_batch(calls) >= seconds ? long_batches + 1 : 0;
    if (long_batches == 0) calls *= 2;
  }
  return calls;
}

// Of an even number of samples, the greater of the middle two.
inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

}  // namespace icc::bench
