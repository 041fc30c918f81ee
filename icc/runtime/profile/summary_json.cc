// The summary for programs. docs/reference/profiling.md describes the format.
#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>
#include <utility>

#include "icc/runtime/profile/summary.h"

namespace icc::core {
namespace {

constexpr int kVersion = 1;

using Members = std::vector<std::pair<std::string, std::string>>;

template <typename Number>
std::string number(Number value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

// All texts are iCC's own, and have no control characters.
std::string in_quotes(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

std::string object(const Members& members, std::string_view separator = ", ") {
  std::string text;
  for (const auto& [key, value] : members)
    text.append(text.empty() ? "" : separator).append(in_quotes(key)).append(": ").append(value);
  return "{" + text + "}";
}

std::string json(const CallsByName& counts) {
  Members members;
  for (const auto& [name, calls] : counts) members.emplace_back(name, number(calls));
  return object(members);
}

std::string json(const Spread& spread) {
  return object({{"least", number(spread.least)},
                 {"mean", number(spread.mean)},
                 {"most", number(spread.most)},
                 {"rank_with_most", number(spread.rank_with_most)}});
}

std::string histogram(const Tally& tally) {
  std::string text;
  for (int bin = 0; bin < kBins; ++bin) {
    if (tally.lengths[bin] == 0) continue;
    text.append(text.empty() ? "" : ", ");
    text.append(object({{"from", number(least_bytes_in(bin))},
                        {"to", number(most_bytes_in(bin))},
                        {"calls", number(tally.lengths[bin])}}));
  }
  return "[" + text + "]";
}

std::string comparison(const SummaryRow& row) {
  const Estimate& estimate = row.sum.estimate;
  if (estimate.calls + estimate.calls_left_out == 0) return "null";
  return object({{"calls", number(estimate.calls)},
                 {"calls_left_out", number(estimate.calls_left_out)},
                 {"host_seconds", number(row.saving.host_seconds)},
                 {"icc_seconds", number(row.saving.icc_seconds)},
                 {"saved_seconds", number(row.saving.seconds())},
                 {"noise_seconds", number(row.saving.noise_seconds)},
                 {"verdict", in_quotes(row.verdict())}});
}

std::string json(const SummaryRow& row) {
  return object({{"calls", number(row.sum.calls)},
                 {"calls_without_check", number(row.sum.calls_without_check)},
                 {"bytes", number(row.sum.bytes)},
                 {"plans_built", number(row.sum.plans_built)},
                 {"share_of_run", number(row.share_of_run)},
                 {"seconds", json(row.seconds)},
                 {"waiting_seconds", json(row.waiting)},
                 {"transfer_seconds", json(row.transfer)},
                 {"lengths", histogram(row.sum)},
                 {"algorithms", json(row.sum.algorithms)},
                 {"host_reasons", json(row.sum.host_reasons)},
                 {"comparison", comparison(row)}},
                ",\n    ");
}

}  // namespace

std::string as_json(const Summary& summary) {
  Members collectives;
  for (const auto& [name, row] : summary.collectives) collectives.emplace_back(name, json(row));
  return object({{"format", in_quotes("icc-profile")},
                 {"version", number(kVersion)},
                 {"ranks", number(summary.ranks)},
                 {"covers_all_ranks", summary.covers_all_ranks ? "true" : "false"},
                 {"run_seconds", number(summary.run_seconds)},
                 {"collectives", object(collectives, ",\n  ")},
                 {"total", json(summary.total)}},
                ",\n ") +
         "\n";
}

}  // namespace icc::core
