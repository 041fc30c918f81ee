// The user's settings. One rank collects them as text, and every rank parses that same text.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "icc/collectives/selection/choice.h"
#include "icc/runtime/settings/node_topology.h"
#include "icc/runtime/settings/topology_setting.h"

namespace icc::core {

inline constexpr std::int64_t kNoSingleCopy = std::numeric_limits<std::int64_t>::max();

struct Settings : Policy {
  Settings() { machine.through_slots = true; }

  bool wants_shared_memory() const { return machine.through_slots; }

  TopologySetting topology;
  NodeTopology node_topology;
  std::string placement_source;               // As PlacementFile takes it. Empty for none.
  std::string placement;                      // That file's text.
  std::int64_t single_copy_bytes = 64 << 10;  // The shortest message that is copied in one go.
  bool verify = false;
  double timeout_seconds = 0;  // None.
  bool progress_thread = false;
  bool log = false;
  bool stats = false;      // The next two imply it.
  std::string stats_file;  // Absolute, on rank 0's machine.
  bool compare = false;
  bool disable = false;
  std::optional<bool> gpu_buffers;  // Whether the host takes them. None if that is to be detected.
  int tag_limit = std::numeric_limits<int>::max();
};

// This process's ICC_ variables and the files that they name, in the form that parse_settings
// takes. If a file cannot be read, it is parse_settings that throws.
std::string collect_settings();

// A warning for each NAME=VALUE of a null-terminated list whose name is nearly a setting's. Other
// software uses the prefix too, so those that are far from all get none.
std::vector<std::string> misspelt_variables(const char* const* environment);

// Throws a Failure that names the bad setting and its valid values.
Settings parse_settings(std::string_view collected);

// Only what says whether the drop-in runs and reports, so that no other setting can stop it being
// off.
Settings parse_switches(std::string_view collected);

// The text of a tuning file alone. `path` only names it in errors.
Settings parse_tuning(std::string_view text, std::string_view path);

}  // namespace icc::core
