#include "benchmarks/collectives/measure.h"

#include "benchmarks/collectives/cell.h"
#include "tools/harness/alternate.h"

namespace icc::bench {

Result measure(const MpiJob& job, const Case& measured, std::int64_t bytes, Buffers& buffers) {
  Cell cell(job, measured, bytes, buffers);
  cell.check(Side::icc);  // These also warm both sides up.
  cell.check(Side::baseline);
  Result result = alternate(
      job, {.collective = std::string(measured.name), .bytes = bytes, .algorithm = {}},
      [&](int calls) { return cell.time(Side::icc, calls); },
      [&](int calls) { return cell.time(Side::baseline, calls); });
  cell.check(Side::icc);  // The timed calls ran from a cached plan, unlike the first.
  result.algorithm = Cell::algorithm();
  return result;
}

}  // namespace icc::bench
