#include "tools/harness/alternate.h"

#include <benchmark/benchmark.h>

#include <algorithm>

#include "tools/harness/timing.h"

namespace icc::bench {
namespace {

constexpr double kSecondsPerTurn = 0.004;
constexpr double kMostCalls = 2000;
constexpr double kMostRounds = 7;

// Cells that would take longer get fewer rounds.
double seconds_per_cell(const MpiJob& job) { return job.oversubscribed() ? 0.5 : 5; }

struct Sides {
  const Turn& icc;
  const Turn& baseline;
  const Turn& repeated;
};

struct Repetitions {
  int calls;
  int rounds;
};

// Left to itself, Google Benchmark would pick a different count on each rank, and deadlock.
Repetitions estimate_repetitions(const MpiJob& job, const Sides& sides, int trial_calls) {
  double icc = 0;
  double baseline = 0;
  const auto trial = [&] {
    icc = sides.icc(trial_calls);
    baseline = sides.baseline(trial_calls);
  };
  const double elapsed_per_pair = time_batch(1, trial) / trial_calls;

  const double affordable_pairs = seconds_per_cell(job) / elapsed_per_pair;
  const double wanted_calls =
      std::min(kSecondsPerTurn / std::max(icc, baseline), affordable_pairs / kMostRounds);
  const int calls = static_cast<int>(std::clamp(wanted_calls, 1.0, kMostCalls));
  const int rounds = static_cast<int>(std::clamp(affordable_pairs / calls + 0.5, 1.0, kMostRounds));
  return {MpiJob::decided_by_leader(calls), MpiJob::decided_by_leader(rounds)};
}

// A single short call is slower than one of many, so quick cells get a second, longer trial.
Repetitions choose_repetitions(const MpiJob& job, const Sides& sides) {
  const Repetitions rough = estimate_repetitions(job, sides, 1);
  return rough.calls == 1 ? rough : estimate_repetitions(job, sides, rough.calls);
}

// One repetition.
void run_round(benchmark::State& state, const Sides& sides, int calls, Samples& samples) {
  while (state.KeepRunningBatch(calls)) {
    samples.icc.push_back(sides.icc(calls));
    state.SetIterationTime(samples.icc.back() * calls);
    samples.host.push_back(sides.baseline(calls));
    if (sides.repeated) samples.repeated.push_back(sides.repeated(calls));
  }
}

struct SilentReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

Result cell_named(const std::string& name, std::int64_t bytes) {
  Result cell;
  cell.collective = name;
  cell.bytes = bytes;
  return cell;
}

Result alternate(const MpiJob& job, Result cell, const Turn& icc, const Turn& baseline,
                 const Turn& repeated) {
  const Sides sides{icc, baseline, repeated};
  const Repetitions repetitions = choose_repetitions(job, sides);
  cell.calls = repetitions.calls;
  cell.rounds = repetitions.rounds;
  cell.samples = {};
  benchmark::RegisterBenchmark(
      cell.collective.c_str(),
      [&](benchmark::State& state) { run_round(state, sides, repetitions.calls, cell.samples); })
      ->Iterations(repetitions.calls)
      ->Repetitions(repetitions.rounds)
      ->UseManualTime()
      ->Unit(benchmark::kSecond);
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::ClearRegisteredBenchmarks();
  cell.icc_seconds = quantile(cell.samples.icc, 0.5);
  cell.host_seconds = quantile(cell.samples.host, 0.5);
  if (repeated) cell.repeated_seconds = quantile(cell.samples.repeated, 0.5);
  return cell;
}

}  // namespace icc::bench
