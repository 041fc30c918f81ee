#include "tools/tune/measurements.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "icc/runtime/settings/settings.h"
#include "icc/runtime/settings/tuning_file.h"
#include "tools/harness/sizes.h"

namespace icc::tune {
namespace {

// An alternative must win by this factor, so that noise does not decide between equals.
constexpr double kMargin = 1.05;

std::string quantity(double value, const char* unit) {
  std::ostringstream text;
  text.precision(4);
  text << value << ' ' << unit;
  return text.str();
}

std::string time_value(double seconds) { return quantity(seconds * 1e6, "us"); }
std::string rate_value(double bytes_a_second) { return quantity(bytes_a_second / 1e9, "GB/s"); }

// The model charges the latency at each end, and between nodes two hops as well.
double latency_of(const Link& link, double hop_delay) {
  return std::max(link.one_way_seconds / 2 - hop_delay, link.one_way_seconds / 4);
}

void write_link(std::ostream& file, const std::string& prefix, const std::optional<Link>& link,
                double hop_delay, const char* obstacle) {
  if (link) {
    file << prefix << "latency = " << time_value(latency_of(*link, hop_delay)) << '\n'
         << prefix << "bandwidth = " << rate_value(link->bytes_a_second) << '\n';
  } else {
    file << "# Not measured, as " << obstacle << ": " << prefix << "latency and " << prefix
         << "bandwidth keep their defaults.\n";
  }
}

void write_comparisons(std::ostream& file, std::span<const Comparison> comparisons) {
  for (const Comparison& comparison : comparisons) {
    file << "#   " << bench::format_size(comparison.bytes) << ": "
         << time_value(comparison.baseline) << " against " << time_value(comparison.alternative)
         << '\n';
  }
}

std::int64_t threshold_of(std::span<const Comparison> comparisons) {
  if (const auto first_long = cross_over(comparisons)) return *first_long / 2;  // The sizes double.
  // With few ranks the two may be the same algorithm. A tie is no reason to overrule the model.
  std::vector<Comparison> mirrored(comparisons.rbegin(), comparisons.rend());
  for (Comparison& comparison : mirrored) std::swap(comparison.baseline, comparison.alternative);
  return std::max(core::kDefaultThreshold, cross_over(mirrored).value_or(0));
}

}  // namespace

// The cut that gives the best geometric mean over all sizes, which one odd comparison hardly moves.
std::optional<std::int64_t> cross_over(std::span<const Comparison> comparisons) {
  std::optional<std::int64_t> best;
  double best_gain = 0;
  double gain = 0;
  for (auto comparison = comparisons.rbegin(); comparison != comparisons.rend(); ++comparison) {
    gain += std::log(comparison->baseline / (kMargin * comparison->alternative));
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = comparison->bytes;
  }
  return best;
}

std::string single_copy_value(std::span<const Comparison> comparisons) {
  const std::optional<std::int64_t> bytes = cross_over(comparisons);
  return bytes ? bench::format_size(*bytes) : "off";
}

std::string tuning_text(const Measurements& measurements) {
  std::ostringstream file;
  file << "# Written by icc-tune. To use it, set ICC_TUNING to this file's path.\n";
  for (const std::string& remark : measurements.remarks) file << "# " << remark << '\n';
  file << "version = " << core::kTuningVersion << '\n';

  file << "\n# Within a node. A latency is the cost at each end of a message.\n";
  write_link(file, "node_", measurements.within_node, 0, "no two ranks shared a node");
  file << "\n# Between nodes.\n";
  write_link(file, "", measurements.between_nodes, core::Machine{}.hop_delay,
             "all ranks were on one node");
  file << "\n# Summing doubles on one core.\n"
       << "reduce_rate = " << rate_value(measurements.reduce_rate) << '\n';

  if (measurements.slots_against_single_copies.empty()) {
    file << "\n# Not measured, as no ranks used shared memory: single_copy keeps its default.\n";
  } else {
    file << "\n# The shortest message that is copied in one go. Shared memory against single "
            "copies:\n";
    write_comparisons(file, measurements.slots_against_single_copies);
    file << "single_copy = " << single_copy_value(measurements.slots_against_single_copies) << '\n';
  }

  file << "\n# The longest vector that takes the short algorithm. Short against long allreduce:\n";
  write_comparisons(file, measurements.short_against_long);
  file << "threshold = " << bench::format_size(threshold_of(measurements.short_against_long))
       << '\n';
  return file.str();
}

}  // namespace icc::tune
