// Chooses the cells of patterns that a run measures, and measures them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "benchmarks/patterns/catalogue.h"
#include "tools/harness/mpi_job.h"
#include "tools/harness/options.h"

namespace icc::bench {

struct PatternCell {
  const PatternGroup* group;
  const PatternEntry* entry;
  std::int64_t bytes;
};

// Throws std::invalid_argument unless it names a pattern, a group or "all".
void check_pattern_name(const std::string& name);
std::string patterns_help();

// In the order of the table. Throws a JobFailure if they cannot be run.
std::vector<PatternCell> choose_pattern_cells(const Options& options, const MpiJob& job);

// Checks the results too. Every rank calls it.
Result measure_pattern(const MpiJob& job, const PatternCell& cell);

}  // namespace icc::bench
