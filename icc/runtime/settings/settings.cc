#include "icc/runtime/settings/settings.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <span>
#include <utility>

#include "icc/base/failure.h"
#include "icc/runtime/settings/output_path.h"
#include "icc/runtime/settings/placement_file.h"
#include "icc/runtime/settings/quantities.h"
#include "icc/runtime/settings/rules.h"
#include "icc/runtime/settings/text.h"
#include "icc/runtime/settings/tuning_file.h"

namespace icc::core {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr int kLeastTagLimit = 32767;  // What every MPI offers.

using Text = std::string_view;

constexpr Text kPrefix = "ICC_";
constexpr const char* kStatsFileVariable = "ICC_STATS_FILE";

struct Key {
  const char* name;  // A variable's; or, in lower case, that of a key that only the file has.
  void (*apply)(Text value, Settings& settings);

  bool is_variable() const { return Text(name).starts_with(kPrefix); }
  std::string in_file() const { return lower_case(name + (is_variable() ? kPrefix.size() : 0)); }
};

bool parse_transport(Text text) {
  if (text != "auto" && text != "p2p") reject_word(text, "transport", {"auto", "p2p"});
  return text == "auto";
}

std::optional<bool> parse_detected(Text text) {
  if (text == "auto") return {};
  try {
    return parse_switch(text);
  } catch (const Failure& failure) {
    reject(failure.what() + std::string(", auto"));
  }
}

std::int64_t parse_chunk(Text text) {
  const std::int64_t bytes = parse_bytes(text);
  if (bytes < 1 || bytes > (1 << 30)) reject("use a size from 1 byte to 1GiB, such as 2MiB");
  return bytes;
}

std::int64_t parse_single_copy(Text text) {
  if (text == "off") return kNoSingleCopy;
  try {
    return parse_bytes(text);
  } catch (const Failure& failure) {
    reject(failure.what() + std::string(", or off"));
  }
}

void check_version(Text text, Settings& /*settings*/) {
  if (parse_integer(text, 1, kMaxInt) > kTuningVersion) {
    reject("this iCC reads versions up to " + std::to_string(kTuningVersion) +
           "; use a newer iCC, or write the file again with this one's icc-tune");
  }
}

constexpr auto kKeys = std::to_array<Key>({
    {"ICC_DISABLE", [](Text text, Settings& to) { to.disable = parse_switch(text); }},
    {"ICC_STATS", [](Text text, Settings& to) { to.stats = parse_switch(text); }},
    {"ICC_COMPARE", [](Text text, Settings& to) { to.compare = parse_switch(text); }},
    {"ICC_LOG", [](Text text, Settings& to) { to.log = parse_switch(text); }},
    {"ICC_GPU_BUFFERS", [](Text text, Settings& to) { to.gpu_buffers = parse_detected(text); }},
    {"ICC_TOPOLOGY", [](Text text, Settings& to) { to.topology = parse_topology(text); }},
    {"ICC_NODE_TOPOLOGY",
     [](Text text, Settings& to) { to.node_topology = parse_node_topology(text); }},
    {"ICC_THRESHOLD", [](Text text, Settings& to) { to.threshold = parse_bytes(text); }},
    {"ICC_ALGORITHM", [](Text text, Settings& to) { to.rules = parse_rules(text); }},
    {"ICC_TRANSPORT",
     [](Text text, Settings& to) { to.machine.through_slots = parse_transport(text); }},
    {"ICC_VERIFY", [](Text text, Settings& to) { to.verify = parse_switch(text); }},
    {"ICC_REPRODUCIBLE", [](Text text, Settings& to) { to.reproducible = parse_switch(text); }},
    {"ICC_TIMEOUT", [](Text text, Settings& to) { to.timeout_seconds = parse_time_limit(text); }},
    {"ICC_CHUNK", [](Text text, Settings& to) { to.chunk_bytes = parse_chunk(text); }},
    {"ICC_TAG_LIMIT",
     [](Text text,
        Settings&
            to) { to.tag_limit = static_cast<int>(parse_integer(text, kLeastTagLimit, kMaxInt)); }},
    {"ICC_SINGLE_COPY",
     [](Text text, Settings& to) { to.single_copy_bytes = parse_single_copy(text); }},
    {"ICC_PROGRESS_THREAD",
     [](Text text, Settings& to) { to.progress_thread = parse_switch(text); }},
    {"version", check_version},
    {"latency", [](Text text, Settings& to) { to.machine.latency = parse_latency(text); }},
    {"hop_delay", [](Text text, Settings& to) { to.machine.hop_delay = parse_delay(text); }},
    {"bandwidth", [](Text text, Settings& to) { to.machine.bandwidth = parse_rate(text); }},
    {"node_latency",
     [](Text text, Settings& to) { to.machine.node_latency = parse_latency(text); }},
    {"node_bandwidth",
     [](Text text, Settings& to) { to.machine.node_bandwidth = parse_rate(text); }},
    {"socket_delay", [](Text text, Settings& to) { to.machine.socket_delay = parse_delay(text); }},
    {"socket_bandwidth",
     [](Text text, Settings& to) { to.machine.socket_bandwidth = parse_rate(text); }},
    {"message_rate",
     [](Text text, Settings& to) { to.machine.message_rate = parse_message_rate(text); }},
    {"reduce_rate", [](Text text, Settings& to) { to.machine.reduce_rate = parse_rate(text); }},
});

constexpr auto kSwitches = std::span(kKeys).first<5>();

// A file that a variable names.
struct CollectedFile {
  Text path;
  Text read_error;
  Text text;

  std::string source(const FileKind& kind) const {
    return path.empty() ? "" : kind.variable + ("=" + std::string(path));
  }

  void require_read(const FileKind& kind) const {
    if (!read_error.empty()) reject(source(kind).append(": ").append(read_error));
  }
};

// What collect_settings gives. Each field ends in a zero byte.
struct Collected {
  explicit Collected(Text text) {
    const auto take = [&] {
      const Text field = text.substr(0, text.find('\0'));
      text.remove_prefix(std::min(text.size(), field.size() + 1));
      return field;
    };
    for (Text& value : variables) value = trimmed(take());
    stats_file = take();
    write_error = take();
    tuning = {take(), take(), take()};
    placement = {take(), take(), take()};
  }

  std::array<Text, kKeys.size()> variables;
  Text stats_file;
  Text write_error;
  CollectedFile tuning;
  CollectedFile placement;
};

Text variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Puts `place` before the message of a failure.
template <typename Action>
auto at(const std::string& place, Action action) {
  try {
    return action();
  } catch (const Failure& failure) {
    throw Failure(failure.code(), place + ": " + failure.what());
  }
}

void apply_variables(std::span<const Key> first_keys, const Collected& collected,
                     Settings& settings) {
  for (std::size_t index = 0; index < first_keys.size(); ++index) {
    const Key& key = first_keys[index];
    const Text value = collected.variables[index];
    if (value.empty()) continue;
    at(std::string(key.name).append("=").append(value),
       [&] { key.apply(lower_case(value), settings); });
  }
}

const Key& find_key(const std::string& name) {
  const auto* const found = std::ranges::find(kKeys, name, &Key::in_file);
  if (found != kKeys.end()) return *found;
  std::array<std::string, kKeys.size()> names;
  std::ranges::transform(kKeys, names.begin(), &Key::in_file);
  reject_word(name, "key", {names.begin(), names.end()});
}

void apply_line(const TuningLine& line, Settings& settings) {
  const Key& key = find_key(line.key);
  if (line.value.empty()) reject("write '" + line.key + " = VALUE', or remove the line");
  refuse_ambiguous_unit(line.value);
  key.apply(lower_case(line.value), settings);
}

std::string file_place(Text path) { return "ICC_TUNING=" + std::string(path); }

// The file's other faults are for parse_settings to report.
Settings switches_in(Text file) {
  Settings settings;
  try {
    for (const TuningLine& line : tuning_lines(file)) {
      if (std::ranges::count(kSwitches, line.key, &Key::in_file) != 0) apply_line(line, settings);
    }
  } catch (const Failure&) {
    return settings;
  }
  return settings;
}

void refuse_beside_compare(bool is_on, const std::string& name, const std::string& why) {
  if (is_on) reject("ICC_COMPARE cannot be used with " + name + ", " + why + "; turn one off");
}

// After all other settings.
void settle_profile(const Collected& collected, Settings& settings) {
  if (!collected.write_error.empty()) {
    reject(std::string(kStatsFileVariable) + "=" + excerpt(collected.stats_file) + ": " +
           std::string(collected.write_error));
  }
  settings.stats_file = collected.stats_file;
  settings.stats = settings.stats || settings.compare || !settings.stats_file.empty();
  if (!settings.compare) return;
  refuse_beside_compare(settings.disable, "ICC_DISABLE", "which gives iCC no calls");
  refuse_beside_compare(settings.reproducible, "ICC_REPRODUCIBLE",
                        "since the host sums in its own order");
  refuse_beside_compare(settings.verify, "ICC_VERIFY", "since the host's calls go unchecked");
  refuse_beside_compare(settings.timeout_seconds > 0, "ICC_TIMEOUT",
                        "since the host's calls have no time limit");
}

// A name after its prefix, without regard to case or underscores.
std::string stem_of(Text name) {
  std::string stem = lower_case(name.substr(kPrefix.size()));
  std::erase(stem, '_');
  return stem;
}

// The fewer letters a name has, the likelier it is that a similar one is meant for something else.
bool is_near(const std::string& typed, const std::string& valid) {
  constexpr std::size_t kShort = 6;
  constexpr std::size_t kShortestAbbreviation = 4;
  const int allowed = valid.size() <= kShort ? 1 : 2;
  return edit_distance(typed, valid) <= allowed ||
         (typed.size() >= kShortestAbbreviation && valid.starts_with(typed));
}

}  // namespace

std::vector<std::string> misspelt_variables(const char* const* environment) {
  std::vector<Text> names = {kTuningFile.variable, kPlacementFile.variable, kStatsFileVariable};
  for (const Key& key : kKeys) {
    if (key.is_variable()) names.emplace_back(key.name);
  }
  std::vector<std::string> warnings;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const Text name = Text(*environment).substr(0, Text(*environment).find('='));
    if (!lower_case(name).starts_with(lower_case(kPrefix)) || std::ranges::count(names, name) > 0)
      continue;
    const std::string typed = stem_of(name);
    const Text nearest = *std::ranges::min_element(names, {}, [&](Text each) {
      return std::pair(!is_near(typed, stem_of(each)), edit_distance(typed, stem_of(each)));
    });
    if (!is_near(typed, stem_of(nearest))) continue;
    warnings.push_back(excerpt(name) + " is not a setting, and has no effect; did you mean " +
                       std::string(nearest) + "?");
  }
  return warnings;
}

std::string collect_settings() {
  std::string collected;
  const auto add = [&](Text field) { collected.append(field).push_back('\0'); };
  for (const Key& key : kKeys) add(key.is_variable() ? variable(key.name) : "");
  const std::string stats_file(trimmed(variable(kStatsFileVariable)));
  try {
    add(stats_file.empty() ? "" : writable_path(stats_file));
    add("");
  } catch (const Failure& failure) {
    add(stats_file);
    add(failure.what());
  }
  for (const FileKind& kind : {kTuningFile, kPlacementFile}) {
    const std::string path(trimmed(variable(kind.variable)));
    std::string text;
    add(path);
    try {
      if (!path.empty()) text = read_file(path, kind);
      add("");
    } catch (const Failure& failure) {
      add(failure.what());
    }
    add(text);
  }
  return collected;
}

Settings parse_tuning(Text text, Text path) {
  std::vector<TuningLine> lines = at(file_place(path), [&] { return tuning_lines(text); });
  // A newer version explains any unknown key, so it is judged first.
  std::stable_partition(lines.begin(), lines.end(),
                        [](const TuningLine& line) { return line.key == "version"; });
  Settings settings;
  std::map<std::string, int> first_lines;
  for (const TuningLine& line : lines) {
    at(file_place(path) + ", line " + std::to_string(line.number) + ": " + excerpt(line.typed),
       [&] {
         const auto [first, is_new] = first_lines.emplace(line.key, line.number);
         if (!is_new) {
           reject("line " + std::to_string(first->second) + " sets '" + line.key +
                  "' too; remove one of them");
         }
         apply_line(line, settings);
       });
  }
  return settings;
}

Settings parse_settings(Text text) {
  const Collected collected(text);
  collected.tuning.require_read(kTuningFile);
  collected.placement.require_read(kPlacementFile);
  Settings settings = parse_tuning(collected.tuning.text, collected.tuning.path);
  settings.placement_source = collected.placement.source(kPlacementFile);
  settings.placement = collected.placement.text;
  apply_variables(kKeys, collected, settings);
  settle_profile(collected, settings);
  return settings;
}

Settings parse_switches(Text text) {
  const Collected collected(text);
  Settings settings = switches_in(collected.tuning.text);
  apply_variables(kSwitches, collected, settings);
  settle_profile(collected, settings);
  return settings;
}

}  // namespace icc::core
