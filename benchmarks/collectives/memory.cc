// Measures the resident memory that iCC's long collectives need beyond the caller's buffers, and
// the memory that many communicators and their plans hold.
#include <cstdio>
#include <fstream>
#include <vector>

#include "benchmarks/collectives/cell.h"
#include "icc/iCC_group.h"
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

double heap_mib() { return heap_bytes() / kMiB; }

void measure_communicators(const MpiJob& job) {
  constexpr int kCommunicators = 2000;
  constexpr int kShapes = 64;
  constexpr long kStep = 37;  // Doubles from one length to the next.
  const int communicators = job.oversubscribed() ? kCommunicators / 100 : kCommunicators;
  const auto check = [](long status) {
    if (status != iCC_g_OK) throw std::runtime_error(iCC_g_Error_string(status));
  };
  std::vector<double> input(kShapes * kStep);
  std::vector<double> output(input.size());
  std::vector<iCC_g_Comm> comms(communicators);
  const double at_first = heap_mib();
  for (iCC_g_Comm& comm : comms) check(iCC_g_Comm_dup(iCC_g_COMM_WORLD, &comm));
  const double once_made = heap_mib();
  for (iCC_g_Comm comm : comms) {
    for (long shape = 0; shape < kShapes; shape += 2) {
      const long count = 1 + shape * kStep;
      check(iCC_g_Bcast(output.data(), count, iCC_g_DOUBLE, shape / 2 % job.ranks(), comm));
      check(iCC_g_Allreduce(input.data(), output.data(), count, iCC_g_DOUBLE, iCC_g_DSUM, comm));
    }
  }
  const double plans = MpiJob::largest(heap_mib() - once_made);
  const double themselves = MpiJob::largest(once_made - at_first);
  for (iCC_g_Comm& comm : comms) check(iCC_g_Comm_free(&comm));
  if (!job.leads()) return;
  std::printf(
      "\n%d communicators take %.2f MiB of heap, and %d shapes of call on each add %.2f MiB\n",
      communicators, themselves, kShapes, plans);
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
  measure_communicators(job);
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
