// The summary for people.
#include <array>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>

#include "icc/runtime/profile/summary.h"

namespace icc::core {
namespace {

using Lines = std::vector<std::string>;

std::string decimal(double value, int digits = 6) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(digits) << value;
  return text.str();
}

std::string percent(double share) { return decimal(100 * share, 1) + "%"; }

std::string table_row(std::string_view name, std::initializer_list<std::string> cells) {
  std::ostringstream row;
  row << "  " << std::left << std::setw(26) << name << std::right;
  for (const std::string& cell : cells) row << ' ' << std::setw(10) << cell;
  return row.str();
}

std::string power_of_two(std::int64_t bytes) {
  constexpr auto kUnits = std::to_array({"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
  int unit = 0;
  for (; bytes >= 1024; bytes /= 1024) ++unit;
  return std::to_string(bytes) + " " + kUnits[unit];
}

std::string histogram(const Tally& tally) {
  std::string text;
  for (int bin = 0; bin < kBins; ++bin) {
    if (tally.lengths[bin] == 0) continue;
    text.append(text.empty() ? "" : ", ").append(power_of_two(least_bytes_in(bin)));
    text.append(bin == 0 ? ": " : "+: ").append(std::to_string(tally.lengths[bin]));
  }
  return text;
}

std::string times(std::string_view name, const SummaryRow& row) {
  return table_row(
      name, {std::to_string(row.sum.calls), decimal(row.seconds.least), decimal(row.seconds.mean),
             decimal(row.seconds.most), decimal(row.waiting.mean), decimal(row.transfer.mean),
             percent(row.share_of_run), std::to_string(row.sum.plans_built)});
}

void add_details(const Tally& tally, Lines& lines) {
  if (const std::string lengths = histogram(tally); !lengths.empty())
    lines.push_back("      lengths     " + lengths);
  if (!tally.algorithms.empty()) lines.push_back("      algorithms  " + listed(tally.algorithms));
  for (const auto& [reason, calls] : tally.host_reasons)
    lines.push_back("      host        " + std::to_string(calls) + ": " + reason);
  if (tally.calls_without_check > 0) {
    lines.push_back("      unchecked   " + std::to_string(tally.calls_without_check) +
                    ": any waiting counts as transfer");
  }
}

std::string savings(std::string_view name, const SummaryRow& row) {
  const Saving& saving = row.saving;
  return table_row(name, {std::to_string(row.sum.estimate.calls),
                          std::to_string(row.sum.estimate.calls_left_out),
                          decimal(saving.host_seconds), decimal(saving.icc_seconds),
                          decimal(saving.seconds()), decimal(saving.noise_seconds)})
      .append("  ")
      .append(row.verdict());
}

std::string conclusion(const Summary& summary) {
  const Saving& saving = summary.total.saving;
  const double size = std::abs(saving.seconds());
  if (summary.covers_all_ranks && summary.ranks == 1) {
    return "this job has one rank, so there is nothing to compare; if you launched more, use the "
           "mpiexec of the program's own MPI";
  }
  if (summary.total.sum.estimate.calls == 0) return "too few calls were alike; use a longer run";
  if (size <= saving.noise_seconds) {
    return "any difference is within the noise of " + decimal(saving.noise_seconds) +
           " s; a longer run may show one";
  }
  return "iCC " + std::string(summary.total.verdict()) + " " + decimal(size) + " s, give or take " +
         decimal(saving.noise_seconds) + ", which is " + percent(size / summary.run_seconds) +
         " of this run";
}

void add_comparison(const Summary& summary, Lines& lines) {
  lines.emplace_back(
      "estimated seconds of transfer for a rank, if the host or iCC made every call:");
  lines.push_back(
      table_row("collective", {"compared", "left out", "host", "iCC", "saved", "noise"}));
  for (const auto& [name, row] : summary.collectives) {
    if (row.sum.estimate.calls + row.sum.estimate.calls_left_out > 0)
      lines.push_back(savings(name, row));
  }
  lines.push_back(savings("total", summary.total));
  lines.push_back(conclusion(summary));
}

}  // namespace

std::vector<std::string> as_lines(const Summary& summary) {
  const std::string who = summary.covers_all_ranks
                              ? "all ranks (" + std::to_string(summary.ranks) + ")"
                              : "rank 0 alone, as iCC did not see MPI_Init";
  Lines lines = {"the profile of " + who + ", over " + decimal(summary.run_seconds) +
                     " s; counts are sums, and times are seconds a rank:",
                 table_row("collective", {"calls", "least", "mean", "most", "waiting", "transfer",
                                          "of run", "plans"})};
  for (const auto& [name, row] : summary.collectives) {
    lines.push_back(times(name, row));
    add_details(row.sum, lines);
  }
  lines.push_back(times("total", summary.total));
  if (summary.compares) add_comparison(summary, lines);
  return lines;
}

}  // namespace icc::core
