#include "icc/runtime/statistics.h"

#include <iomanip>
#include <sstream>

#include "icc/base/report.h"

namespace icc::core {

void Statistics::add(Collective collective, std::string_view algorithm, std::int64_t bytes,
                     double seconds) {
  const std::scoped_lock lock(mutex_);
  Tally& tally = tallies_[static_cast<int>(collective)];
  ++tally.calls;
  tally.bytes += bytes;
  tally.seconds += seconds;
  ++tally.algorithms[algorithm];
}

void Statistics::print() {
  const std::scoped_lock lock(mutex_);
  report("the collectives of world rank 0:");
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const Tally& tally = tallies_[index];
    if (tally.calls == 0) continue;
    std::ostringstream row;
    row << statistics_row(static_cast<Collective>(index), tally.calls) << std::setw(15)
        << tally.bytes << " bytes " << std::fixed << std::setw(12) << tally.seconds << " s";
    const char* separator = "  ";
    for (const auto& [algorithm, calls] : tally.algorithms) {
      row << separator << algorithm << ' ' << calls;
      separator = ", ";
    }
    report(row.str());
  }
}

std::string statistics_row(Collective collective, std::int64_t calls) {
  std::ostringstream row;
  row << std::left << std::setw(20) << name_of(collective) << std::right << ' ' << std::setw(9)
      << calls << " calls ";
  return row.str();
}

}  // namespace icc::core
