// The table of patterns.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "benchmarks/patterns/pattern.h"

namespace icc::bench {

struct PatternEntry {
  std::string_view name;
  std::unique_ptr<Pattern> (*make)(const Scale&);
  std::vector<std::int64_t> default_sizes;  // Just 0 if it moves no data.
};

struct PatternGroup {
  std::string_view name;
  std::string_view title;
  bool varies;  // Its patterns heed Step::varies.
  std::vector<PatternEntry> entries;
};

template <typename Kind, auto... kArguments>
std::unique_ptr<Pattern> make_pattern(const Scale& scale) {
  return std::make_unique<Kind>(scale, kArguments...);
}

// Each has a file of its own.
PatternGroup changing_patterns();
PatternGroup datatype_patterns();
PatternGroup communicator_patterns();
PatternGroup short_patterns();

inline const std::vector<PatternGroup>& pattern_groups() {
  static const std::vector kGroups{changing_patterns(), datatype_patterns(),
                                   communicator_patterns(), short_patterns()};
  return kGroups;
}

}  // namespace icc::bench
