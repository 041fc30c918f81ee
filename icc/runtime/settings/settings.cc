#include "icc/runtime/settings/settings.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "icc/groups/group.h"
#include "icc/runtime/settings/rules.h"
#include "icc/runtime/settings/text.h"
#include "icc/transport/error.h"

namespace icc::core {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr int kLeastTagLimit = 32767;  // What every MPI offers.

using Text = std::string_view;

struct Key {
  const char* variable;
  void (*apply)(Text value, Settings& settings);
};

bool parse_transport(Text text) {
  if (text != "auto" && text != "p2p") reject_word(text, "transport", {"auto", "p2p"});
  return text == "auto";
}

std::int64_t parse_chunk(Text text) {
  const std::int64_t bytes = parse_bytes(text);
  if (bytes < 1 || bytes > (1 << 30)) reject("use a size from 1 byte to 1GiB, such as 2MiB");
  return bytes;
}

constexpr auto kKeys = std::to_array<Key>({
    {"ICC_DISABLE", [](Text text, Settings& to) { to.disable = parse_switch(text); }},
    {"ICC_STATS", [](Text text, Settings& to) { to.stats = parse_switch(text); }},
    {"ICC_LOG", [](Text text, Settings& to) { to.log = parse_switch(text); }},
    {"ICC_TOPOLOGY", [](Text text, Settings& to) { to.topology = parse_topology(text); }},
    {"ICC_THRESHOLD", [](Text text, Settings& to) { to.threshold = parse_bytes(text); }},
    {"ICC_ALGORITHM", [](Text text, Settings& to) { to.rules = parse_rules(text); }},
    {"ICC_TRANSPORT", [](Text text, Settings& to) { to.shared_memory = parse_transport(text); }},
    {"ICC_CHUNK", [](Text text, Settings& to) { to.chunk_bytes = parse_chunk(text); }},
    {"ICC_TAG_LIMIT",
     [](Text text, Settings& to) {
       to.tag_limit = static_cast<int>(parse_integer(text, kLeastTagLimit, kMaxInt));
     }},
});

constexpr std::size_t kSwitches = 3;  // The first keys.
constexpr Text kSeparator{"\0", 1};

Settings parse(Text collected, std::size_t keys) {
  Settings settings;
  const std::vector<Text> values = split(collected, kSeparator);
  for (std::size_t index = 0; index < std::min(keys, values.size()); ++index) {
    if (values[index].empty()) continue;
    try {
      kKeys[index].apply(lower_case(values[index]), settings);
    } catch (const Failure& failure) {
      throw Failure(failure.code(), std::string(kKeys[index].variable) + "=" +
                                        std::string(values[index]) + ": " + failure.what());
    }
  }
  return settings;
}

}  // namespace

std::string collect_settings() {
  std::string collected;
  for (const Key& key : kKeys) {
    const char* const value = std::getenv(key.variable);
    collected.append(value != nullptr ? value : "").append(kSeparator);
  }
  return collected;
}

Settings parse_settings(Text collected) { return parse(collected, kKeys.size()); }

Settings parse_switches(Text collected) { return parse(collected, kSwitches); }

TopologySetting parse_topology(Text text) {
  if (text == "auto") return {Network::nodes};
  if (text == "flat") return {Network::flat};
  const std::vector<Text> fields = split(text, ":");
  const std::vector<Text> sides = split(fields.back(), "x");
  if (fields.size() != 2 || sides.size() != 2 || (fields[0] != "mesh" && fields[0] != "torus")) {
    reject_word(text, "topology", {"auto", "flat", "mesh:RxC", "torus:RxC"});
  }
  try {
    return {fields[0] == "mesh" ? Network::mesh : Network::torus,
            static_cast<int>(parse_integer(sides[0], 1, kMaxInt)),
            static_cast<int>(parse_integer(sides[1], 1, kMaxInt))};
  } catch (const Failure&) {
    reject("use auto, flat, mesh:RxC or torus:RxC, with R and C from 1, such as mesh:4x8");
  }
}

Topology declared_topology(const TopologySetting& setting, int ranks) {
  if (setting.network == Network::flat) return Topology::flat(ranks);
  const std::int64_t places = std::int64_t{setting.rows} * setting.columns;
  if (places == ranks) return {setting.network, setting.rows, setting.columns};

  const auto shape = [](int rows, int columns) {
    return std::to_string(rows) + "x" + std::to_string(columns);
  };
  std::string fitting;
  for (const int rows : divisors(ranks)) {
    fitting += (fitting.empty() ? "" : ", ") + shape(rows, ranks / rows);
  }
  throw Failure(Code::block_size, std::string("ICC_TOPOLOGY=") +
                                      (setting.network == Network::mesh ? "mesh:" : "torus:") +
                                      shape(setting.rows, setting.columns) + " needs " +
                                      std::to_string(places) + " ranks, but there are " +
                                      std::to_string(ranks) + "; these shapes fit: " + fitting);
}

}  // namespace icc::core
