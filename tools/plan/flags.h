// icc-plan's command line, as typed.
#pragma once

#include <optional>
#include <string>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"

namespace icc::plan {

inline constexpr int kMostRanks = 1 << 20;
inline constexpr int kMostRanksInPicture = 1024;
inline constexpr int kMostAxesInPicture = 3;

struct Flags {
  std::string topology;
  std::string node_topology;
  std::string ranks;
  std::string placement;
  std::string collective = "allreduce";
  std::string size = "1MiB";
  std::string sizes;
  std::string root;
  std::string algorithm;
  std::string svg;
  std::string json;
  bool non_commutative = false;
  bool timing = false;
};

// Returns nothing once it has printed the help. Throws a Failure that lists the flags.
std::optional<Flags> parse_flags(int argc, char** argv);

// Names the flag in any Failure.
template <typename Parser>
auto read_flag(const char* flag, const std::string& value, Parser parse) {
  try {
    return parse(core::lower_case(core::trimmed(value)));
  } catch (const core::Failure& failure) {
    core::reject(flag + (value.empty() ? " is missing" : " " + value) + ": " + failure.what());
  }
}

}  // namespace icc::plan
