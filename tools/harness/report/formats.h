// The stored forms of a report, which docs/reference/icc-bench.md describes.
#pragma once

#include <string>

#include "tools/harness/report/results.h"

namespace icc::bench {

// Within a version, fields are only ever added, and CSV columns only at the end.
inline constexpr int kFormatVersion = 1;
// A reader of version 1 would take patterns for repeated calls, so a report with any has this one.
inline constexpr int kFormatVersionWithPatterns = 2;

std::string to_json(const Report& report);
std::string to_csv(const Report& report);

}  // namespace icc::bench
