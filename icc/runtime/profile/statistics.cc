#include "icc/runtime/profile/statistics.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <locale>
#include <new>
#include <sstream>

#include "icc/base/report.h"
#include "icc/mpi/host.h"
#include "icc/runtime/plan_cache.h"

namespace icc::core {
namespace {

std::string start_of_row(std::string_view collective, std::int64_t calls) {
  std::ostringstream row;
  row.imbue(std::locale::classic());
  row << std::left << std::setw(20) << collective << std::right << ' ' << std::setw(9) << calls
      << " calls ";
  return row.str();
}

}  // namespace

double Stopwatch::now() {
  if (mpi::kSimulated) return PMPI_Wtime();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Statistics::add(const CallRecord& call) noexcept try {
  const std::scoped_lock lock(mutex_);
  Row& row = entry(rows_, call.collective);
  const bool is_taken = call.host_reason.empty();
  Tally& tally = is_taken ? row.taken : row.left_to_host;
  ++(is_taken ? entry(tally.algorithms, call.algorithm)
              : entry(tally.host_reasons, call.host_reason));
  ++tally.calls;
  if (!call.waiting_seconds) ++tally.calls_without_check;
  const double waiting = call.waiting_seconds.value_or(0);
  tally.seconds += call.seconds;
  tally.waiting_seconds += waiting;
  if (!call.bytes) return;
  tally.bytes += *call.bytes;
  ++tally.lengths[bin_of(*call.bytes)];
  if (call.turn) row.comparison.add(*call.turn, *call.bytes, call.seconds - waiting);
} catch (const std::bad_alloc&) {
  return;  // The call itself has been made.
}

void Statistics::watch(const PlanCache* plans) {
  const std::scoped_lock lock(mutex_);
  count_plans();
  plans_ = plans;
}

void Statistics::count_plans() {
  for (std::size_t index = 0; plans_ != nullptr && index < kTraits.size(); ++index) {
    const auto row = rows_.find(kTraits[index].name);
    if (row != rows_.end())
      row->second.taken.plans_built = plans_->plans_built(static_cast<Collective>(index));
  }
}

void Statistics::add_to(RankProfile& profile) {
  const std::scoped_lock lock(mutex_);
  count_plans();
  profile.run_seconds = std::max(profile.run_seconds, run_.seconds());
  for (const auto& [collective, row] : rows_) {
    Tally& tally = profile.tallies[collective];
    tally.add(row.taken);
    tally.add(row.left_to_host);
    tally.estimate.add(row.comparison.estimate());
  }
}

void Statistics::print_taken_calls() {
  const std::scoped_lock lock(mutex_);
  report("the collectives of world rank 0:");
  for (const std::string_view collective : kCollectiveNames) {
    const auto row = rows_.find(collective);
    if (row == rows_.end() || row->second.taken.calls == 0) continue;
    const Tally& tally = row->second.taken;
    std::ostringstream line;
    line.imbue(std::locale::classic());
    line << start_of_row(collective, tally.calls) << std::setw(15) << tally.bytes << " bytes "
         << std::fixed << std::setw(12) << tally.seconds << " s  " << listed(tally.algorithms);
    report(line.str());
  }
}

void Statistics::print_host_calls() {
  const std::scoped_lock lock(mutex_);
  for (const std::string_view collective : kCollectiveNames) {
    const auto row = rows_.find(collective);
    if (row == rows_.end()) continue;
    for (const auto& [reason, calls] : row->second.left_to_host.host_reasons)
      report(start_of_row(collective, calls) + "to the host: " + reason);
  }
}

}  // namespace icc::core
