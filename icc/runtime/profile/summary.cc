#include "icc/runtime/profile/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace icc::core {
namespace {

constexpr double kStandardErrorsOfNoise = 3;

template <typename Measure>
Spread spread_of(std::span<const Tally> ranks, Measure measure) {
  std::vector<double> values(ranks.size());
  std::ranges::transform(ranks, values.begin(), measure);
  const auto most = std::ranges::max_element(values);
  return {std::ranges::min(values),
          std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()), *most,
          static_cast<int>(most - values.begin())};
}

SummaryRow row_of(std::span<const Tally> ranks, double run_seconds) {
  SummaryRow row;
  for (const Tally& tally : ranks) row.sum.add(tally);
  row.seconds = spread_of(ranks, &Tally::seconds);
  row.waiting = spread_of(ranks, &Tally::waiting_seconds);
  row.transfer =
      spread_of(ranks, [](const Tally& each) { return each.seconds - each.waiting_seconds; });
  row.share_of_run = run_seconds > 0 ? row.seconds.mean / run_seconds : 0;
  // The ranks time the same calls, so their errors do not average out.
  const Spread error =
      spread_of(ranks, [](const Tally& each) { return std::sqrt(each.estimate.variance); });
  const auto count = static_cast<double>(ranks.size());
  row.saving = {row.sum.estimate.icc_seconds / count, row.sum.estimate.host_seconds / count,
                kStandardErrorsOfNoise * error.mean};
  return row;
}

}  // namespace

std::string_view SummaryRow::verdict() const {
  if (sum.estimate.calls == 0) return "too few calls";
  if (std::abs(saving.seconds()) <= saving.noise_seconds) return "within the noise";
  return saving.seconds() > 0 ? "saved" : "lost";
}

Summary summarise(std::span<const RankProfile> ranks, bool covers_all_ranks) {
  Summary summary;
  summary.ranks = static_cast<int>(ranks.size());
  summary.covers_all_ranks = covers_all_ranks;
  for (const RankProfile& rank : ranks) {
    summary.run_seconds += rank.run_seconds / summary.ranks;
    for (const auto& [collective, tally] : rank.tallies) summary.collectives[collective];
  }
  std::vector<Tally> totals(ranks.size());
  for (auto& [collective, row] : summary.collectives) {
    std::vector<Tally> tallies(ranks.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      const auto found = ranks[rank].tallies.find(collective);
      if (found != ranks[rank].tallies.end()) tallies[rank] = found->second;
      totals[rank].add(tallies[rank]);
    }
    row = row_of(tallies, summary.run_seconds);
  }
  summary.total = row_of(totals, summary.run_seconds);
  const Estimate& estimate = summary.total.sum.estimate;
  summary.compares = estimate.calls + estimate.calls_left_out > 0;
  return summary;
}

}  // namespace icc::core
