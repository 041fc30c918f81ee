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

// One collective at one size.
struct Result {
  std::string collective;
  std::int64_t bytes = 0;
  std::string algorithm;
  double host_seconds = 0;  // The baseline's, which for a few cases is not the host.
  double icc_seconds = 0;
  std::int64_t calls = 0;  // In each round.
  int rounds = 0;

  double speedup() const { return host_seconds / icc_seconds; }
};

// The summaries need at least one result.
struct Report {
  Setup setup;
  std::vector<Result> results;

  double geometric_mean_speedup() const;
  const Result& worst() const;
};

}  // namespace icc::bench
