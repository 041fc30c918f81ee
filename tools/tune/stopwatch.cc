#include "tools/tune/stopwatch.h"

#include <algorithm>

#include "tools/harness/timing.h"

namespace icc::tune {
namespace {

constexpr int kFewestRounds = 3;
constexpr double kBudgetSeconds = 1;  // After this, a slow machine gets no more rounds.
// One interrupted batch must not pass for a long one.
constexpr int kLongBatchesInARow = 2;

}  // namespace

Stopwatch::Stopwatch(const bench::MpiJob& job, bool quick)
    : job_(job), batch_seconds_(quick ? 1e-4 : 5e-3), rounds_(quick ? kFewestRounds : 25) {}

double Stopwatch::batch(const Operation& operation, int calls) const {
  job_.barrier();
  return bench::MpiJob::largest(operation ? bench::time_batch(calls, operation) : 0);
}

std::vector<double> Stopwatch::time(const std::vector<Operation>& operations) const {
  const std::size_t count = operations.size();
  std::vector<int> calls(count);
  for (std::size_t index = 0; index < count; ++index) {
    calls[index] = bench::calls_to_fill(batch_seconds_, kLongBatchesInARow,
                                        [&](int trial) { return batch(operations[index], trial); });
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
  std::ranges::transform(samples, medians.begin(), bench::median);
  return medians;
}

}  // namespace icc::tune
