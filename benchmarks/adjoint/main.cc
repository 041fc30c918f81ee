// Measures what Adjoinable MPI costs: on passive data, in the reverse sweep and in bookkeeping.
#include <cstdio>

#include "benchmarks/adjoint/passive.h"
#include "benchmarks/adjoint/pending.h"
#include "benchmarks/adjoint/recording.h"
#include "benchmarks/adjoint/transformed.h"
#include "tools/harness/alternate.h"
#include "tools/harness/launch.h"
#include "tools/harness/report/table.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

constexpr double kReverseTarget = 3;

struct Workload {
  std::vector<std::int64_t> passive_bytes, tape_bytes;
  std::int64_t reverse_bytes;
  std::vector<int> pending;
};

Workload choose_workload(bool quick) {
  if (quick) return {{4 * kKiB}, {4 * kKiB}, 4 * kKiB, {100}};
  return {{4 * kKiB, 32 * kKiB, 256 * kKiB, 4 * kMiB},
          {64 * kKiB, kMiB, 16 * kMiB},
          kMiB,
          {1'000, 10'000, 100'000}};
}

std::vector<ActiveCall> active_calls(const MpiJob& job) {
  const auto allreduce = [](MPI_Op op) {
    return [op](Double* x, Double* y, int count) {
      AMPI_Allreduce(x, y, count, AMPI_ADOUBLE, op, MPI_COMM_WORLD);
    };
  };
  const int next = next_rank(job);
  const int previous = previous_rank(job);
  const ByIndex sum = sum_of_data(job);
  const ByIndex largest = [&job](int i) { return i + job.ranks() - 1; };
  return {
      {"allreduce, sum", allreduce(MPI_SUM), sum, sum},
      {"allreduce, max", allreduce(MPI_MAX), largest,
       [=, &job](int i) { return datum(job, job.rank(), i) == largest(i) ? sum(i) : 0; }},
      {"halo exchange",
       [=](Double* x, Double* y, int count) { shift(previous, next, x, y, count, AMPI_ADOUBLE); },
       data_of(job, previous), data_of(job, next)}};
}

void time_reverse_sweep(const MpiJob& job, const ActiveCall& call, std::int64_t bytes) {
  Recording recording(job, call, doubles_in(bytes));
  recording.check();
  const Result result = alternate(job, cell_named(call.name, bytes), recording.reverse_turn(),
                                  recording.forward_turn());
  recording.check();
  if (job.leads()) print_ratio_row(result, kReverseTarget);
}

void measure_tape_memory(const MpiJob& job, const ActiveCall& call, std::int64_t bytes) {
  const int count = doubles_in(bytes);
  Recording recording(job, call, count);
  recording.forward();  // Unrecorded, so that what MPI and iCC keep is in the baseline.
  const double baseline = heap_bytes();
  recording.start();
  recording.forward();
  const double recorded = MpiJob::largest(heap_bytes() - baseline);
  recording.sweep_and_check();
  const double swept = MpiJob::largest(heap_bytes() - baseline);
  recording.free_tape();
  const double left = MpiJob::largest(heap_bytes() - baseline);
  if (!job.leads()) return;
  std::printf("%-20s %8s %12.1f %12.1f %12.0f\n", call.name, format_size(bytes).c_str(),
              recorded / count, swept / count, left);
}

void measure_adjoint(const Options& options, const MpiJob& job) {
  const Workload workload = choose_workload(options.quick);
  AMPI_Init_NT(nullptr, nullptr);  // The launcher's MPI_Finalize stops it.

  // Memory comes first, or what earlier tapes had left behind would be in its baseline.
  if (job.leads()) {
    print_setup(job.describe());
    std::printf(
        "\nHeap bytes an element, and in all once the tape is freed (target: constant, 0)\n");
    std::printf("%-20s %8s %12s %12s %12s\n", "call", "size", "recorded", "swept", "left in all");
  }
  for (const ActiveCall& call : active_calls(job)) {
    for (const std::int64_t bytes : workload.tape_bytes) measure_tape_memory(job, call, bytes);
  }

  if (job.leads()) print_ratio_heading("Passive data", kPassiveTarget, {"call", "plain", "AMPI"});
  for (const std::int64_t bytes : workload.passive_bytes) time_passive_calls(job, bytes);

  if (job.leads()) {
    print_ratio_heading("Source transformation", kTransformedTarget, {"call", "plain", "FW+BW"});
  }
  for (const std::int64_t bytes : workload.passive_bytes) time_transformed_calls(job, bytes);

  if (job.leads()) {
    print_ratio_heading("Reverse sweep", kReverseTarget, {"call", "record", "sweep"});
  }
  for (const ActiveCall& call : active_calls(job)) {
    time_reverse_sweep(job, call, workload.reverse_bytes);
  }

  time_pending_requests(job, workload.pending);
  if (job.leads()) std::puts("\nEvery result was checked and is correct.");
}

}  // namespace
}  // namespace icc::bench

int main(int argc, char** argv) {
  return icc::bench::run_on_ranks(
      {.name = "adjoint",
       .description = "Measures what Adjoinable MPI costs, and checks its results.",
       .chooses_cells = false,
       .has_short_run = true},
      icc::bench::measure_adjoint, argc, argv);
}
