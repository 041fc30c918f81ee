#include "benchmarks/measure.h"

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <algorithm>

#include "benchmarks/cell.h"

namespace icc::bench {
namespace {

constexpr double kSecondsPerTurn = 0.004;
constexpr double kMostCalls = 2000;
constexpr double kMostRounds = 7;
constexpr const char* kHostCounter = "host_seconds";

// Cells that would take longer get fewer rounds.
double seconds_per_cell(const World& world) { return world.oversubscribed() ? 0.5 : 5; }

struct Effort {
  int calls;
  int rounds;
};

// Left to itself, Google Benchmark would pick a different count on each rank, and deadlock.
Effort estimate_effort(const World& world, Cell& cell, int trial_calls) {
  const double start = PMPI_Wtime();
  const double icc = cell.time(Side::icc, trial_calls);
  const double host = cell.time(Side::host, trial_calls);
  const double elapsed_per_pair = (PMPI_Wtime() - start) / trial_calls;

  const double affordable_pairs = seconds_per_cell(world) / elapsed_per_pair;
  const double wanted_calls =
      std::min(kSecondsPerTurn / std::max(icc, host), affordable_pairs / kMostRounds);
  const int calls = static_cast<int>(std::clamp(wanted_calls, 1.0, kMostCalls));
  const int rounds = static_cast<int>(std::clamp(affordable_pairs / calls + 0.5, 1.0, kMostRounds));
  return {World::decided_by_leader(calls), World::decided_by_leader(rounds)};
}

// A single short call is slower than one of many, so quick cells get a second, longer trial.
Effort choose_effort(const World& world, Cell& cell) {
  const Effort rough = estimate_effort(world, cell, 1);
  return rough.calls == 1 ? rough : estimate_effort(world, cell, rough.calls);
}

// One repetition. The benchmark's time is iCC's; the host's travels as a counter.
void run_round(benchmark::State& state, Cell& cell, int calls) {
  while (state.KeepRunningBatch(calls)) {
    state.SetIterationTime(cell.time(Side::icc, calls) * calls);
    state.counters[kHostCounter] = cell.time(Side::host, calls);
  }
}

class MedianReporter : public benchmark::BenchmarkReporter {
 public:
  explicit MedianReporter(Result& result) : result_(result) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name != "median" && run.repetitions > 1) continue;
      result_.icc_seconds = run.GetAdjustedRealTime();
      result_.host_seconds = run.counters.at(kHostCounter);
    }
  }

 private:
  Result& result_;
};

}  // namespace

Result measure(const World& world, const Case& measured, std::int64_t bytes, Buffers& buffers) {
  Cell cell(world, measured, bytes, buffers);
  cell.check(Side::icc);  // These also warm both sides up.
  cell.check(Side::host);
  const Effort effort = choose_effort(world, cell);

  Result result{.collective = std::string(measured.name),
                .bytes = bytes,
                .algorithm = Cell::algorithm(),
                .calls = effort.calls,
                .rounds = effort.rounds};
  benchmark::RegisterBenchmark(
      result.collective.c_str(),
      [&](benchmark::State& state) { run_round(state, cell, effort.calls); })
      ->Iterations(effort.calls)
      ->Repetitions(effort.rounds)
      ->UseManualTime()
      ->Unit(benchmark::kSecond);
  MedianReporter reporter(result);
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::ClearRegisteredBenchmarks();

  cell.check(Side::icc);  // The timed calls ran from a cached plan, unlike the first.
  return result;
}

}  // namespace icc::bench
