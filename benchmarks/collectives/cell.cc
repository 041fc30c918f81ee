#include "benchmarks/collectives/cell.h"

#include <algorithm>

#include "benchmarks/collectives/totals.h"
#include "iCC_group.h"
#include "tools/harness/options.h"
#include "tools/harness/sizes.h"
#include "tools/harness/turn.h"

namespace icc::bench {

Cell::Cell(const MpiJob& job, const Case& measured, std::int64_t bytes, Buffers& buffers)
    : job_(job),
      case_(measured),
      operands_(buffers, measured.partition, bytes, job.rank(), job.ranks()),
      icc_(measured.icc(operands_)),
      baseline_(measured.baseline(operands_)) {}

void Cell::check(Side side) {
  const int seed = ++checks_;  // So that data left over from an earlier call cannot pass.
  const bool totals = case_.partition == Partition::total;
  (totals ? prepare_total : prepare_check)(operands_, seed);
  require_success(side, call(side)());
  const std::string wrong = totals ? find_wrong_total(operands_, seed, side == Side::icc)
                                   : find_wrong_element(operands_, case_.expected(operands_), seed);
  job_.fail_if_any(wrong.empty() ? "" : "wrong result from " + label(side) + ": " + wrong,
                   kExitFailure);
}

double Cell::time(Side side, int calls) {
  // An application sends what it has just computed, so the data is in the sender's cache.
  const auto rewrite_input = [&](int index) {
    if (case_.partition == Partition::total) {
      prepare_total(operands_, index);
    } else {
      std::fill_n(operands_.input, operands_.length, operands_.rank + index);
    }
  };
  const TimedCall& timed = call(side);
  return time_turn(job_, calls, rewrite_input, [&] {
    if (const long code = timed(); code != 0) require_success(side, code);
  });
}

std::string Cell::algorithm() {
  const char* name = nullptr;
  const bool known = iCC_g_Comm_algorithm(iCC_g_COMM_WORLD, &name) == iCC_g_OK && name != nullptr;
  return known ? name : "unknown";
}

std::string Cell::label(Side side) const {
  const char* other = case_.against_host() ? "the host's " : "the baseline's ";
  return (side == Side::icc ? "iCC's " : other) + std::string(case_.name) + " of " +
         format_size(operands_.length * kElementBytes);
}

void Cell::require_success(Side side, long code) const {
  if (code == 0) return;
  throw std::runtime_error(
      label(side) + " failed on rank " + std::to_string(operands_.rank) + ": " +
      (runs_on_host(side) ? "error " + std::to_string(code) : iCC_g_Error_detail()));
}

}  // namespace icc::bench
