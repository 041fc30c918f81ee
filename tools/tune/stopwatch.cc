#include "tools/tune/stopwatch.h"

#include <algorithm>
#include <chrono>

namespace icc::tune {
namespace {

constexpr int kFewestRounds = 3;
constexpr int kMostCalls = 1 << 20;
constexpr double kBudgetSeconds = 1;  // After this, a slow machine gets no more rounds.

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

Stopwatch::Stopwatch(const bench::MpiJob& job, bool quick)
    : job_(job), batch_seconds_(quick ? 1e-4 : 5e-3), rounds_(quick ? kFewestRounds : 25) {}

double Stopwatch::batch(const Operation& operation, int calls) const {
  job_.barrier();
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; operation && call < calls; ++call) operation();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return bench::MpiJob::largest(elapsed.count());
}

int Stopwatch::calls_per_batch(const Operation& operation) const {
  batch(operation, 1);  // Builds the plans and touches the pages.
  // One interrupted batch must not pass for a long one.
  const auto is_long = [&](int calls) { return batch(operation, calls) >= batch_seconds_; };
  int calls = 1;
  for (int long_batches = 0; long_batches < 2 && calls < kMostCalls;) {
    long_batches = is_long(calls) ? long_batches + 1 : 0;
    if (long_batches == 0) calls *= 2;
  }
  return calls;
}

std::vector<double> Stopwatch::time(const std::vector<Operation>& operations) const {
  const std::size_t count = operations.size();
  std::vector<int> calls(count);
  for (std::size_t index = 0; index < count; ++index) {
    calls[index] = calls_per_batch(operations[index]);
  }
  std::vector<std::vector<double>> samples(count);
  double spent = 0;
  for (int round = 0; round < rounds_ && (round < kFewestRounds || spent < kBudgetSeconds);
       ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t index = (round + turn) % count;
      const double seconds = batch(operations[index], calls[index]);
      samples[index].push_back(seconds / calls[index]);
      spent += seconds;
    }
  }
  std::vector<double> medians(count);
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

}  // namespace icc::tune
