// A report as a table on standard output, printed as the results arrive.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "benchmarks/report/results.h"

namespace icc::bench {

// Headings. Those of the two times fit in six letters.
struct Columns {
  std::string operation = "collective";
  std::string baseline = "host";
  std::string icc = "iCC";
};

void print_setup(const Setup& setup);
void print_heading(const std::vector<std::string>& notes, const Columns& columns = {});

// The latest of the report's results, which will number `total`.
void print_latest_row(const Report& report, std::size_t total);

void print_summary(const Report& report);

}  // namespace icc::bench
