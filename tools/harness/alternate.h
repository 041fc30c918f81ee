// Times any two operations on Google Benchmark, taking turns so that both meet the same noise.
#pragma once

#include "tools/harness/report/results.h"
#include "tools/harness/turn.h"

namespace icc::bench {

Result cell_named(const std::string& name, std::int64_t bytes);

// Fills in the times, calls and rounds of `cell`, the baseline's time as host_seconds. Every rank
// calls it, with both sides warmed up. tools/harness/report/table.h prints the results.
// `repeated`, if given, takes a third turn in each round.
Result alternate(const MpiJob& job, Result cell, const Turn& icc, const Turn& baseline,
                 const Turn& repeated = {});

}  // namespace icc::bench
