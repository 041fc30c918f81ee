// One case at one size, ready to call through iCC or its baseline.
#pragma once

#include <cstdint>
#include <string>

#include "benchmarks/collectives/cases.h"
#include "tools/harness/mpi_job.h"

namespace icc::bench {

enum class Side : std::uint8_t { icc, baseline };

// Every rank makes the same calls.
class Cell {
 public:
  Cell(const MpiJob& job, const Case& measured, std::int64_t bytes, Buffers& buffers);
  Cell(const Cell&) = delete;  // The calls refer to the operands.
  Cell& operator=(const Cell&) = delete;

  // Makes one call on fresh data. Throws a JobFailure if any rank's result is wrong.
  void check(Side side);

  // Mean seconds a call on the slowest rank.
  double time(Side side, int calls);

  // The algorithm of iCC's latest call.
  static std::string algorithm();

 private:
  const TimedCall& call(Side side) const { return side == Side::icc ? icc_ : baseline_; }
  bool runs_on_host(Side side) const { return side == Side::baseline && case_.against_host(); }
  std::string label(Side side) const;
  void require_success(Side side, long code) const;

  const MpiJob& job_;
  const Case& case_;
  Operands operands_;
  TimedCall icc_;
  TimedCall baseline_;
  int checks_ = 0;
};

}  // namespace icc::bench
