// The benchmarks' command lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace icc::bench {

inline constexpr std::int64_t kElementBytes = sizeof(double);  // Of every benchmark's vectors.
inline constexpr int kDefaultRanks = 2;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

struct Program {
  std::string name;
  std::string description;
  bool chooses_cells;          // Takes --collectives, --sizes, --json and --csv.
  bool tunes = false;          // Takes --output and --quick, and no flag for a setting.
  bool has_short_run = false;  // Takes --quick.
  // If it chooses cells: what throws std::invalid_argument for a bad name in --collectives, and the
  // end of the help, which lists the good ones.
  void (*check_collective)(const std::string& name) = nullptr;
  std::string collectives_help = {};
  void (*check_pattern)(const std::string& name) = nullptr;  // Likewise, if it takes --patterns.
};

// What was not given is empty.
struct Options {
  std::optional<int> ranks;  // From --ranks, or else the mesh.
  std::string mpiexec;
  std::string topology;
  std::string algorithm;
  std::vector<std::string> collectives;
  std::vector<std::int64_t> sizes;
  std::string json_path;
  std::string csv_path;
  std::string tuning_path = "icc.tuning";
  bool quick = false;
  std::vector<std::string> patterns;
};

// Instead of a run: the help, or what is wrong with the command line.
struct EarlyExit {
  int status;
  std::string text;
};

struct CommandLine {
  Options options;
  std::optional<EarlyExit> early_exit;
};

// Prints nothing, since every rank parses.
CommandLine parse_command_line(const Program& program, int argc, char** argv);

}  // namespace icc::bench
