// The measurements, made through iCC's own transport. Every rank makes the same calls.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/harness/mpi_job.h"
#include "tools/tune/findings.h"
#include "tools/tune/stopwatch.h"

namespace icc::tune {

struct Pair {
  int first;
  int second;
};

struct Survey {
  int nodes = 0;
  bool shared_memory = false;  // Whether the settings allow it.
  std::optional<Pair> neighbours;
  std::optional<Pair> strangers;  // On different nodes.
};

Survey survey();

class Probes {
 public:
  Probes(const bench::World& world, bool quick);

  Link link(Pair pair);
  double reduce_rate();
  std::vector<Race> slots_against_single_copies(Pair pair);
  std::vector<Race> short_against_long();

 private:
  const bench::World& world_;
  Stopwatch stopwatch_;
  std::vector<double> input_;
  std::vector<double> output_;
};

}  // namespace icc::tune
