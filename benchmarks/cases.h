// The table of what can be measured: for each case, iCC's call, the host's and the right result.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "benchmarks/expected.h"
#include "benchmarks/operands.h"

namespace icc::bench {

// One whole operation, which is what gets timed. Returns 0 or an error code.
using Call = std::function<long()>;

// Untimed set-up, once a cell. The call owns whatever that makes, such as a persistent request.
using Binder = std::function<Call(Operands&)>;

struct Case {
  std::string_view name;
  bool by_default;
  Layout layout;
  Expected (*expected)(const Operands&);
  Binder icc;
  Binder host;
};

const std::vector<Case>& all_cases();

// Throws std::invalid_argument, naming the cases that exist.
const Case& find_case(std::string_view name);

}  // namespace icc::bench
