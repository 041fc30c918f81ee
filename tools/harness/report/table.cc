#include "tools/harness/report/table.h"

#include <cstdio>

#include "tools/harness/sizes.h"

namespace icc::bench {

constexpr double kMicrosecondsPerSecond = 1e6;

void print_setup(const Setup& setup) {
  std::printf("Host MPI:  %s\nCPU:       %s\nRanks:     %d\n", setup.host_mpi.c_str(),
              setup.cpu.c_str(), setup.ranks);
  if (!setup.topology.empty()) std::printf("Topology:  %s\n", setup.topology.c_str());
  if (!setup.forced_algorithm.empty()) {
    std::printf("Algorithm: %s\n", setup.forced_algorithm.c_str());
  }
}

void print_heading(const std::vector<std::string>& notes, const Columns& columns) {
  for (const std::string& note : notes) std::printf("Note: %s\n", note.c_str());
  std::printf("\n%7s  %-20s %8s  %-20s %6s (us) %6s (us) %9s\n", "cell", columns.operation.c_str(),
              "size", "algorithm", columns.baseline.c_str(), columns.icc.c_str(), "speed-up");
  std::fflush(stdout);
}

void print_latest_row(const Report& report, std::size_t total) {
  const Result& result = report.results.back();
  const std::string progress = std::to_string(report.results.size()) + "/" + std::to_string(total);
  std::printf("%7s  %-20s %8s  %-20s %11.2f %11.2f %8.2fx\n", progress.c_str(),
              result.collective.c_str(), format_size(result.bytes).c_str(),
              result.algorithm.c_str(), result.host_seconds * kMicrosecondsPerSecond,
              result.icc_seconds * kMicrosecondsPerSecond, result.speedup());
  std::fflush(stdout);
}

void print_summary(const Report& report) {
  const Result& worst = report.worst();
  std::printf("\nGeometric mean speed-up: %.2fx\nWorst cell: %.2fx (%s, %s)\n",
              report.geometric_mean_speedup(), worst.speedup(), worst.collective.c_str(),
              format_size(worst.bytes).c_str());
  std::fflush(stdout);
}

void print_ratio_heading(const std::string& title, double target, const Columns& columns) {
  std::printf("\n%s (target: at most %gx)\n%-20s %8s %7s (us) %7s (us) %9s\n", title.c_str(),
              target, columns.operation.c_str(), "size", columns.baseline.c_str(),
              columns.icc.c_str(), "ratio");
  std::fflush(stdout);
}

void print_ratio_row(const Result& result, double target) {
  const double ratio = result.icc_seconds / result.host_seconds;
  std::printf("%-20s %8s %12.2f %12.2f %8.2fx%s\n", result.collective.c_str(),
              format_size(result.bytes).c_str(), result.host_seconds * kMicrosecondsPerSecond,
              result.icc_seconds * kMicrosecondsPerSecond, ratio,
              ratio > target ? "  over the target" : "");
  std::fflush(stdout);
}

}  // namespace icc::bench
