#include "benchmarks/cell.h"

#include <algorithm>
#include <chrono>

#include "benchmarks/options.h"
#include "benchmarks/report/sizes.h"
#include "iCC_group.h"

namespace icc::bench {

Cell::Cell(const World& world, const Case& measured, std::int64_t bytes, Buffers& buffers)
    : world_(world),
      case_(measured),
      operands_(buffers, measured.layout, bytes, world.rank(), world.ranks()),
      icc_(measured.icc(operands_)),
      host_(measured.host(operands_)) {}

void Cell::check(Side side) {
  const int seed = ++checks_;  // So that data left over from an earlier call cannot pass.
  prepare_check(operands_, seed);
  require_success(side, call(side)());
  const std::string wrong = find_wrong_element(operands_, case_.expected(operands_), seed);
  world_.fail_if_any(wrong.empty() ? "" : "wrong result from " + label(side) + ": " + wrong,
                     kExitFailure);
}

double Cell::time(Side side, int calls) {
  using Clock = std::chrono::steady_clock;
  const Call& timed = call(side);
  Clock::duration total{};
  for (int i = 0; i < calls; ++i) {
    // An application sends what it has just computed, so the data is in the sender's cache.
    std::fill_n(operands_.input, operands_.length, operands_.rank + i);
    world_.barrier();
    const Clock::time_point start = Clock::now();
    const long code = timed();
    total += Clock::now() - start;
    require_success(side, code);
  }
  return World::largest(std::chrono::duration<double>(total).count()) / calls;
}

std::string Cell::algorithm() {
  const char* name = nullptr;
  const bool known = iCC_g_Comm_algorithm(iCC_g_COMM_WORLD, &name) == iCC_g_OK && name != nullptr;
  return known ? name : "unknown";
}

std::string Cell::label(Side side) const {
  return (side == Side::icc ? "iCC's " : "the host's ") + std::string(case_.name) + " of " +
         format_size(operands_.length * kElementBytes);
}

void Cell::require_success(Side side, long code) const {
  if (code == 0) return;
  throw std::runtime_error(
      label(side) + " failed on rank " + std::to_string(operands_.rank) + ": " +
      (side == Side::icc ? iCC_g_Error_detail() : "error " + std::to_string(code)));
}

}  // namespace icc::bench
