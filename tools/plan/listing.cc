#include "tools/plan/listing.h"

#include <algorithm>
#include <iomanip>

#include "tools/harness/sizes.h"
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

}  // namespace

void print_candidates(const Call& call, const Candidate& winner, std::ostream& out) {
  const Shape shape = call.shape();
  std::vector<Candidate> all = candidates(shape, call.grid(), call.policy());
  for (Candidate& each : all) {
    if (each.algorithm == winner.algorithm) each = winner;  // Its knobs may be forced.
  }
  std::ranges::stable_sort(all, {}, &Candidate::seconds);
  const auto row = [&](bool wins, std::string_view name, const std::string& time,
                       const std::string& composition) {
    out << (wins ? "* " : "  ") << std::left << std::setw(16) << name << std::right << std::setw(12)
        << time << "  " << composition << '\n';
  };
  out << call.title() << "\n\n";
  row(false, "algorithm", "predicted", "composition (one lane on each line)");
  for (const Candidate& each : all) {
    const auto lane = [&](std::size_t index) {
      return describe({each.recipe[index]}, shape.collective);
    };
    row(each.algorithm == winner.algorithm, each.algorithm->name, format_seconds(each.seconds),
        lane(0));
    for (std::size_t index = 1; index < each.recipe.size(); ++index) {
      row(false, "", "", lane(index));
    }
  }
  out << "\n" << winner.algorithm->name << " runs: " << why_it_wins(call, winner) << ".\n";
}

}  // namespace icc::plan
