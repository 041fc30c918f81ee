#include "icc/runtime/profile/statistics.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <locale>
#include <new>
#include <sstream>
#include <utility>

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

void Statistics::add_host_time(std::string_view collective, double seconds) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto row = rows_.find(collective);
  if (row != rows_.end()) row->second.left_to_host.seconds += seconds;
}

void Statistics::watch(const PlanCache* plans) {
  const std::scoped_lock lock(mutex_);
  count_plans();
  plans_ = plans;
}

void Statistics::count_plans() {
  for (std::size_t index = 0; plans_ != nullptr && index < kTraits.size(); ++index) {
    // The forms share their plans, which count in the first row that has calls.
    const std::string name(kTraits[index].name);
    std::int64_t plans = plans_->plans_built(static_cast<Collective>(index));
    for (const std::string& form : {name, "i" + name, name + "_init"}) {
      const auto row = rows_.find(form);
      if (row != rows_.end() && row->second.taken.calls > 0)
        row->second.taken.plans_built = std::exchange(plans, 0);
    }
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

// The blocking collectives come first.
std::vector<std::string_view> Statistics::names_in_order() const {
  std::vector<std::string_view> names;
  for (const auto& [name, row] : rows_) names.emplace_back(name);
  std::ranges::stable_sort(
      names, {}, [](std::string_view name) { return std::ranges::find(kCollectiveNames, name); });
  return names;
}

void Statistics::print_taken_calls() {
  const std::scoped_lock lock(mutex_);
  report("the collectives of world rank 0:");
  for (const std::string_view collective : names_in_order()) {
    const Tally& tally = rows_.find(collective)->second.taken;
    if (tally.calls == 0) continue;
    std::ostringstream line;
    line.imbue(std::locale::classic());
    line << start_of_row(collective, tally.calls) << std::setw(15) << tally.bytes << " bytes "
         << std::fixed << std::setw(12) << tally.seconds << " s  " << listed(tally.algorithms);
    report(line.str());
  }
}

void Statistics::print_host_calls() {
  const std::scoped_lock lock(mutex_);
  for (const std::string_view collective : names_in_order()) {
    for (const auto& [reason, calls] : rows_.find(collective)->second.left_to_host.host_reasons)
      report(start_of_row(collective, calls) + "to the host: " + reason);
  }
}

}  // namespace icc::core
