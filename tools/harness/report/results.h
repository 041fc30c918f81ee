// What a benchmark run found, and on what.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace icc::bench {

struct Setup {
  std::string host_mpi;
  std::string cpu;
  int ranks = 0;
  bool oversubscribed = false;   // Some node has more ranks than cores.
  std::string topology;          // ICC_TOPOLOGY, or empty.
  std::string forced_algorithm;  // ICC_ALGORITHM, or empty.
};

// The seconds of one call, in each round.
struct Samples {
  std::vector<double> host;
  std::vector<double> icc;
  std::vector<double> repeated;
};

// It interpolates between samples, of which there must be one.
double quantile(std::vector<double> samples, double fraction);

// Half the distance between the quartiles, as a share of the median. It is 0 without two samples.
double spread(const std::vector<double>& samples);

// That of each round's own ratio.
double spread_of_ratios(std::vector<double> numerators, const std::vector<double>& denominators);

// The group of the cells that are not patterns.
inline constexpr const char* kRepeatedGroup = "repeated";

// One collective or pattern at one size.
struct Result {
  std::string collective;
  std::int64_t bytes = 0;
  std::string algorithm;
  double host_seconds = 0;  // The baseline's, which for a few cases is not the host.
  double icc_seconds = 0;
  std::int64_t calls = 0;  // In each round.
  int rounds = 0;
  std::string group = kRepeatedGroup;
  double repeated_seconds = 0;  // iCC's time once a pattern's lengths are held fixed, or 0.
  Samples samples = {};

  double speedup() const { return host_seconds / icc_seconds; }
  double over_repeated() const { return repeated_seconds > 0 ? icc_seconds / repeated_seconds : 0; }

  double speedup_spread() const;
  double over_repeated_spread() const;
};

// The summaries need at least one result.
struct Report {
  Setup setup;
  std::vector<Result> results;

  double geometric_mean_speedup() const;
  double geometric_mean_spread() const;  // Of the means of all first rounds, all second, and so on.
  const Result& worst() const;

  // A report for each run of results of one group.
  std::vector<Report> groups() const;
};

}  // namespace icc::bench
