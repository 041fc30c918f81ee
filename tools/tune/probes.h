// The measurements, made through iCC's own transport. Every rank makes the same calls.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/harness/mpi_job.h"
#include "tools/tune/measurements.h"
#include "tools/tune/stopwatch.h"

namespace icc::tune {

struct Pair {
  int first;
  int second;
};

struct RankLocations {
  int nodes = 0;
  bool shared_memory = false;  // Whether the settings allow it.
  std::optional<Pair> local_pair;
  std::optional<Pair> remote_pair;  // On different nodes.
};

RankLocations locate_ranks();

class Probes {
 public:
  Probes(const bench::MpiJob& job, bool quick);

  Link link(Pair pair);
  double reduce_rate();
  std::vector<Comparison> slots_against_single_copies(Pair pair);
  std::vector<Comparison> short_against_long();

 private:
  const bench::MpiJob& job_;
  Stopwatch stopwatch_;
  std::vector<double> input_;
  std::vector<double> output_;
};

}  // namespace icc::tune
