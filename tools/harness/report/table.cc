#include "tools/harness/report/table.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tools/harness/sizes.h"

namespace icc::bench {

namespace {

constexpr double kMicrosecondsPerSecond = 1e6;

// Six columns wide. One round has no spread to show.
std::string plus_or_minus(double share, int rounds) {
  std::string text = rounds < 2 ? "?" : std::to_string(std::lround(100 * share)) + "%";
  text.resize(std::max<std::size_t>(text.size(), 4), ' ');
  return " ±" + text;
}

void print_time(double seconds, const std::vector<double>& samples) {
  const double microseconds = seconds * kMicrosecondsPerSecond;
  std::printf(" %10.*f%s", microseconds < 1 ? 3 : 2, microseconds,
              plus_or_minus(spread(samples), static_cast<int>(samples.size())).c_str());
}

void print_ratio(double ratio, double its_spread, int rounds, int width = 7) {
  std::printf(" %*.2fx%s", width, ratio, plus_or_minus(its_spread, rounds).c_str());
}

void print_mean(const Report& report, int width) {
  print_ratio(report.geometric_mean_speedup(), report.geometric_mean_spread(),
              std::ranges::max(report.results, {}, &Result::rounds).rounds, width);
}

void print_worst(const Report& report, int width) {
  const Result& worst = report.worst();
  print_ratio(worst.speedup(), worst.speedup_spread(), worst.rounds, width);
  std::printf(" (%s, %s)\n", worst.collective.c_str(), format_size(worst.bytes).c_str());
  std::fflush(stdout);
}

}  // namespace

void print_setup(const Setup& setup) {
  std::printf("Host MPI:  %s\nCPU:       %s\nRanks:     %d\n", setup.host_mpi.c_str(),
              setup.cpu.c_str(), setup.ranks);
  if (!setup.topology.empty()) std::printf("Topology:  %s\n", setup.topology.c_str());
  if (!setup.forced_algorithm.empty()) {
    std::printf("Algorithm: %s\n", setup.forced_algorithm.c_str());
  }
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::printf("Note: %s\n", note.c_str());
}

void print_heading(const std::vector<std::string>& notes, const Columns& columns) {
  print_notes(notes);
  std::printf("\n%7s  %-20s %8s  %-20s %5s (us) %11s (us) %14s\n", "cell",
              columns.operation.c_str(), "size", "algorithm", columns.baseline.c_str(),
              columns.icc.c_str(), "speed-up");
  std::fflush(stdout);
}

void print_latest_row(const Report& report, std::size_t total) {
  const Result& result = report.results.back();
  const std::string progress = std::to_string(report.results.size()) + "/" + std::to_string(total);
  std::printf("%7s  %-20s %8s", progress.c_str(), result.collective.c_str(),
              format_size(result.bytes).c_str());
  if (result.group == kRepeatedGroup) std::printf("  %-20s", result.algorithm.c_str());
  print_time(result.host_seconds, result.samples.host);
  print_time(result.icc_seconds, result.samples.icc);
  print_ratio(result.speedup(), result.speedup_spread(), result.rounds);
  if (result.repeated_seconds > 0) {
    print_time(result.repeated_seconds, result.samples.repeated);
    print_ratio(result.over_repeated(), result.over_repeated_spread(), result.rounds);
  }
  std::puts("");
  std::fflush(stdout);
}

void print_summary(const Report& report) {
  std::printf("\nGeometric mean speed-up:");
  print_mean(report, 0);
  std::printf("\nWorst cell:");
  print_worst(report, 0);
}

void print_pattern_heading(const std::string& title, bool varies) {
  std::printf("\n%s, through the drop-in\n%7s  %-20s %8s %10s %16s %14s", title.c_str(), "cell",
              "pattern", "size", "host (us)", "iCC (us)", "speed-up");
  if (varies) std::printf(" %16s %14s", "repeated (us)", "iCC/repeated");
  std::puts("");
  std::fflush(stdout);
}

void print_groups(const Report& report) {
  std::printf("\n%-14s %5s %14s %14s\n", "group", "cells", "geometric mean", "worst cell");
  for (const Report& group : report.groups()) {
    std::printf("%-14s %5zu", group.results[0].group.c_str(), group.results.size());
    print_mean(group, 7);
    print_worst(group, 7);
  }
}

void print_ratio_heading(const std::string& title, double target, const Columns& columns) {
  std::printf("\n%s (target: at most %gx)\n%-20s %8s %5s (us) %11s (us) %14s\n", title.c_str(),
              target, columns.operation.c_str(), "size", columns.baseline.c_str(),
              columns.icc.c_str(), "ratio");
  std::fflush(stdout);
}

void print_ratio_row(const Result& result, double target) {
  const double ratio = result.icc_seconds / result.host_seconds;
  std::printf("%-20s %8s", result.collective.c_str(), format_size(result.bytes).c_str());
  print_time(result.host_seconds, result.samples.host);
  print_time(result.icc_seconds, result.samples.icc);
  print_ratio(ratio, spread_of_ratios(result.samples.icc, result.samples.host), result.rounds);
  std::puts(ratio > target ? " over the target" : "");
  std::fflush(stdout);
}

}  // namespace icc::bench
