// icc-plan's command line, as typed.
#pragma once

#include <optional>
#include <string>

namespace icc::plan {

inline constexpr int kMostRanks = 1 << 20;
inline constexpr int kMostRanksInPicture = 1024;

struct Flags {
  std::string topology;
  std::string collective = "allreduce";
  std::string size = "1MiB";
  std::string root;
  std::string algorithm;
  std::string svg;
  bool non_commutative = false;
  bool timing = false;
};

// Returns nothing once it has printed the help. Throws a Failure that lists the flags.
std::optional<Flags> parse_flags(int argc, char** argv);

}  // namespace icc::plan
