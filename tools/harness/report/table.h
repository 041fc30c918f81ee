// A report as a table on standard output, printed as the results arrive.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/harness/report/results.h"

namespace icc::bench {

// Headings. Those of the two times fit in six letters.
struct Columns {
  std::string operation = "collective";
  std::string baseline = "host";
  std::string icc = "iCC";
};

void print_setup(const Setup& setup);
void print_notes(const std::vector<std::string>& notes);
void print_heading(const std::vector<std::string>& notes, const Columns& columns = {});

// The latest of the report's results, which will number `total`.
void print_latest_row(const Report& report, std::size_t total);

void print_summary(const Report& report);

// Patterns have no algorithm to show. Those that vary have iCC's time for the call repeated.
void print_pattern_heading(const std::string& title, bool varies);

// A line for each group, with its geometric mean and its worst cell.
void print_groups(const Report& report);

// A table of costs: the measured time over the baseline's, which should not exceed `target`.
void print_ratio_heading(const std::string& title, double target, const Columns& columns);
void print_ratio_row(const Result& result, double target);

}  // namespace icc::bench
