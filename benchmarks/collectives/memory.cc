// Measures the resident memory that iCC's long collectives need beyond the caller's buffers.
#include <cstdio>
#include <fstream>

#include "benchmarks/collectives/cell.h"
#include "tools/harness/launch.h"
#include "tools/harness/report/table.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

constexpr std::int64_t kVectorBytes = 64 * kMiB;
constexpr double kTargetMiB = 4;

double status_mib(const std::string& key) {
  const std::string kib = proc_field("/proc/self/status", key);
  if (kib.empty()) throw std::runtime_error("/proc/self/status has no " + key);
  return std::stod(kib) * kKiB / kMiB;
}

void reset_peak(const MpiJob& job) {
  std::ofstream control("/proc/self/clear_refs");
  control << "5" << std::flush;  // Sets VmHWM back to VmRSS: see proc(5).
  job.fail_if_any(control ? "" : "cannot reset the peak: /proc/self/clear_refs is not writable",
                  kExitFailure);
}

void measure_memory(const Options& /*options*/, const MpiJob& job) {
  job.require_memory(2 * kVectorBytes);
  Buffers buffers(kVectorBytes);  // Filled with zeros, so resident.
  if (job.leads()) {
    print_setup(job.describe());
    std::printf("\nExtra peak resident memory on the rank that needs most (target: %.0f MiB)\n",
                kTargetMiB);
    std::printf("%-12s %8s  %-20s %11s\n", "collective", "size", "algorithm", "extra (MiB)");
  }
  // One baseline for all, so that scratch kept from an earlier call still counts.
  const double baseline = status_mib("VmRSS");
  for (const char* name : {"bcast", "reduce", "allreduce"}) {
    Cell cell(job, find_case(name), kVectorBytes, buffers);
    reset_peak(job);
    cell.check(Side::icc);
    const double extra = MpiJob::largest(status_mib("VmHWM") - baseline);
    if (!job.leads()) continue;
    std::printf("%-12s %8s  %-20s %11.2f%s\n", name, format_size(kVectorBytes).c_str(),
                Cell::algorithm().c_str(), extra, extra > kTargetMiB ? "  over the target" : "");
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace icc::bench

int main(int argc, char** argv) {
  return icc::bench::run_on_ranks(
      {.name = "memory",
       .description = "Measures the extra memory of iCC's 64 MiB bcast, reduce and allreduce.",
       .chooses_cells = false},
      icc::bench::measure_memory, argc, argv);
}
