// The table of what can be measured: for each case, iCC's call, its baseline and the right result.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "benchmarks/collectives/expected.h"
#include "benchmarks/collectives/operands.h"

namespace icc::bench {

// One whole operation, which is what gets timed. Returns 0 or an error code.
using TimedCall = std::function<long()>;

// Untimed set-up, once a cell. The call owns whatever that makes, such as a persistent request.
using CallFactory = std::function<TimedCall(Operands&)>;

// What selects a case, beside its name.
enum class Inclusion : std::uint8_t {
  by_default,  // No --collectives, or "all".
  on_request,  // "all".
  by_name,
};

struct Case {
  std::string_view name;
  Inclusion inclusion;
  Partition partition;
  Expected (*expected)(const Operands&);  // Null for Partition::total.
  CallFactory icc;
  CallFactory baseline;                  // Empty if the host lacks the call.
  std::string_view other_baseline = "";  // What the baseline is, if not the host's same call.

  bool against_host() const { return other_baseline.empty(); }
};

const std::vector<Case>& all_cases();

// Throws std::invalid_argument, naming the cases that exist, or what the host lacks.
const Case& find_case(std::string_view name);

}  // namespace icc::bench
