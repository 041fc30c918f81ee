#include <algorithm>
#include <stdexcept>

#include "benchmarks/patterns/cells.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

constexpr std::int64_t kLargestPatternSize = kGiB;  // Types with gaps index their buffers in int.
constexpr int kMemoryOverSize = 10;  // Three buffers with gaps, and a list of blocks.

bool selects(const std::string& name, const PatternGroup& group, const PatternEntry& entry) {
  return name == "all" || name == group.name || name == entry.name;
}

}  // namespace

void check_pattern_name(const std::string& name) {
  for (const PatternGroup& group : pattern_groups()) {
    for (const PatternEntry& entry : group.entries) {
      if (selects(name, group, entry)) return;
    }
  }
  throw std::invalid_argument("'" + name + "' is not a pattern; choose all, or from these.\n" +
                              patterns_help());
}

std::string patterns_help() {
  std::string text = "Groups of patterns:";
  for (const PatternGroup& group : pattern_groups()) {
    text.append("\n  ").append(group.name).append(":");
    for (const PatternEntry& entry : group.entries) text.append(" ").append(entry.name);
  }
  return text;
}

std::vector<PatternCell> choose_pattern_cells(const Options& options, const MpiJob& job) {
  std::vector<std::string> names = options.patterns;
  if (names.empty() && options.collectives.empty() && options.sizes.empty()) names = {"all"};
  std::vector<PatternCell> cells;
  for (const PatternGroup& group : pattern_groups()) {
    for (const PatternEntry& entry : group.entries) {
      const auto selects_entry = [&](const auto& name) { return selects(name, group, entry); };
      if (std::ranges::none_of(names, selects_entry)) continue;
      const bool own_sizes = options.sizes.empty() || entry.default_sizes.front() == 0;
      for (const std::int64_t bytes : own_sizes ? entry.default_sizes : options.sizes) {
        cells.push_back({&group, &entry, bytes});
      }
    }
  }
  if (cells.empty()) return cells;
  const std::int64_t largest = std::ranges::max(cells, {}, &PatternCell::bytes).bytes;
  if (largest > kLargestPatternSize) {
    throw JobFailure(kExitUsage, "a pattern's size is at most " + format_size(kLargestPatternSize) +
                                     "; give smaller --sizes");
  }
  job.require_memory(kMemoryOverSize * largest);
  return cells;
}

}  // namespace icc::bench
