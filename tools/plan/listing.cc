#include "tools/plan/listing.h"

#include <algorithm>
#include <iomanip>

#include "tools/harness/sizes.h"
#include "tools/plan/bound.h"
#include "tools/plan/counts.h"
#include "tools/plan/units.h"

namespace icc::plan {
namespace {

using namespace core;

std::string why_it_wins(const Call& call, const Candidate& winner) {
  const Shape shape = call.shape();
  Policy unforced = call.policy();
  unforced.rules.clear();
  const Choice choice = choose(shape, call.grid(), unforced);
  const Candidate& automatic = choice.winner;
  const std::string name(automatic.algorithm->name);
  if (automatic.algorithm != winner.algorithm)
    return "it is forced; the automatic choice is " + name;
  const std::string composition = describe(automatic.recipe, shape.collective);
  if (composition != describe(winner.recipe, shape.collective)) {
    return "its knobs are forced; the automatic choice is " + composition;
  }
  if (!traits_of(shape.collective).shares_sizes) {
    return "the ranks of this collective share no size, so choice and prediction ignore it";
  }
  if (shared_bytes(shape, call.ranks()) <= unforced.threshold) {
    return "the cheapest short algorithm runs up to the threshold of " +
           bench::format_rounded_size(unforced.threshold) + " (ICC_THRESHOLD)";
  }
  const SizeClass lengths = choice.lengths;
  if (lengths.longest == shared_bytes(shape, call.ranks()))
    return "it has the lowest predicted time";
  return "it has the lowest predicted time at " + std::to_string(lengths.longest) +
         " B, and all lengths from " + std::to_string(lengths.shortest) +
         " B to that share a choice";
}

void print_counts(const Call& call, const Candidate& winner, std::ostream& out) {
  const std::optional<Counts> counts = count(call, winner);
  if (!counts) {
    out << "This call is too large to count; use fewer ranks to see its messages.\n\n";
    return;
  }
  const auto row = [&](std::string_view name, const std::string& number) -> std::ostream& {
    return out << "  " << std::left << std::setw(26) << name << std::right << std::setw(12)
               << number;
  };
  const auto size = [](double bytes) {
    constexpr double kMost = 0x1p62;
    return bench::format_rounded_size(static_cast<std::int64_t>(std::min(bytes, kMost)));
  };
  out << "Counted on all ranks' schedules for " << winner.algorithm->name << ":\n";
  row("dependent steps", std::to_string(counts->dependent_steps)) << '\n';
  for (std::size_t level = 0; level < kCrossings.size(); ++level) {
    const auto [messages, bytes] = counts->traffic[level];
    if (messages == 0 && level > 0) continue;
    const bool is_whole_node = level > 0 && call.topology().localities().empty();
    row("messages " + std::string(is_whole_node ? "within a node" : kCrossings[level]),
        std::to_string(messages))
        << "  with " << size(bytes) << '\n';
  }
  row("bytes copied within nodes", size(counts->bytes_copied)) << "\n\n";
}

}  // namespace

std::vector<Candidate> fastest_first(const Call& call, const Candidate& winner) {
  std::vector<Candidate> all = candidates(call.shape(), call.grid(), call.policy());
  for (Candidate& each : all) {
    if (each.algorithm == winner.algorithm) each = winner;  // Its knobs may be forced.
  }
  std::ranges::stable_sort(all, {}, &Candidate::seconds);
  return all;
}

void print_sweep(std::span<const Call> calls, std::ostream& out) {
  const auto row = [&](const std::string& length, std::string_view name, const std::string& time,
                       const std::string& bound) {
    out << std::right << std::setw(10) << length << "  " << std::left << std::setw(16) << name
        << std::right << std::setw(12) << time << std::setw(14) << bound << '\n';
  };
  out << calls.front().title(false) << "\n\n";
  row("length", "algorithm", "predicted", "bound");
  for (const Call& call : calls) {
    const Candidate winner = call.choose().winner;
    const std::optional<double> bound = bound_seconds(call);
    row(bench::format_rounded_size(call.bytes()), winner.algorithm->name,
        format_seconds(winner.seconds), bound ? format_seconds(*bound) : "-");
  }
}

void print_candidates(const Call& call, const Candidate& winner, std::ostream& out) {
  const Shape shape = call.shape();
  const auto row = [&](bool wins, std::string_view name, const std::string& time,
                       const std::string& composition) {
    out << (wins ? "* " : "  ") << std::left << std::setw(16) << name << std::right << std::setw(12)
        << time << "  " << composition << '\n';
  };
  out << call.title() << "\n\n";
  row(false, "algorithm", "predicted", "composition (one lane on each line)");
  for (const Candidate& each : fastest_first(call, winner)) {
    const auto lane = [&](std::size_t index) {
      return describe({each.recipe[index]}, shape.collective);
    };
    row(each.algorithm == winner.algorithm, each.algorithm->name, format_seconds(each.seconds),
        lane(0));
    for (std::size_t index = 1; index < each.recipe.size(); ++index) {
      row(false, "", "", lane(index));
    }
  }
  out << '\n' << std::flush;
  print_counts(call, winner, out);
  if (const std::optional<double> bound = bound_seconds(call); bound > 0)
    out << "The network allows no less than " << format_seconds(*bound) << ".\n";
  out << winner.algorithm->name << " runs: " << why_it_wins(call, winner) << ".\n";
}

}  // namespace icc::plan
