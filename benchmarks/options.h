// The benchmarks' command lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/cases.h"

namespace icc::bench {

inline constexpr int kDefaultRanks = 2;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

struct Program {
  std::string name;
  std::string description;
  bool chooses_cells;          // Takes --collectives, --sizes, --json and --csv.
  bool tunes = false;          // Takes --output and --quick, and no flag for a setting.
  bool has_short_run = false;  // Takes --quick.
};

// What was not given is empty.
struct Options {
  std::optional<int> ranks;  // From --ranks, or else the mesh.
  std::string mpiexec;
  std::string topology;
  std::string algorithm;
  std::vector<const Case*> cases;
  std::vector<std::int64_t> sizes;
  std::string json_path;
  std::string csv_path;
  std::string tuning_path = "icc.tuning";
  bool quick = false;
};

// Instead of a run: the help, or what is wrong with the command line.
struct Reply {
  int status;
  std::string text;
};

struct CommandLine {
  Options options;
  std::optional<Reply> reply;
};

// Prints nothing, since every rank parses.
CommandLine parse_command_line(const Program& program, int argc, char** argv);

}  // namespace icc::bench
