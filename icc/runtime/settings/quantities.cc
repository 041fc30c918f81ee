#include "icc/runtime/settings/quantities.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};

constexpr auto kTimeUnits =
    std::to_array<Unit>({{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});

// The micro sign, and the Greek letter in both cases.
constexpr auto kMicroseconds = std::to_array<std::string_view>({"\u00b5s", "\u03bcs", "\u039cs"});

constexpr auto kRateUnits = std::to_array<Unit>({{"b/s", 1},
                                                 {"kb/s", 1e3},
                                                 {"mb/s", 1e6},
                                                 {"gb/s", 1e9},
                                                 {"tb/s", 1e12},
                                                 {"kib/s", 0x1p10},
                                                 {"mib/s", 0x1p20},
                                                 {"gib/s", 0x1p30},
                                                 {"tib/s", 0x1p40},
                                                 {"kbit/s", 1e3 / 8},
                                                 {"mbit/s", 1e6 / 8},
                                                 {"gbit/s", 1e9 / 8},
                                                 {"tbit/s", 1e12 / 8}});

constexpr auto kMessageRateUnits =
    std::to_array<Unit>({{"/s", 1}, {"k/s", 1e3}, {"m/s", 1e6}, {"g/s", 1e9}});

struct Kind {
  std::span<const Unit> units;
  double least;  // The bounds keep every predicted time finite.
  double most;
  const char* expectation;
};

double parse_quantity(std::string_view text, const Kind& kind) {
  if (text.find(',') != std::string_view::npos) {
    reject("write the number with a decimal point and no commas, such as 12.5");
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) reject(kind.expectation);
  std::string_view name = trimmed(text.substr(end - text.data()));
  if (std::ranges::count(kMicroseconds, name) != 0) name = "us";
  if (!name.empty()) {
    const auto unit = std::ranges::find(kind.units, name, &Unit::name);
    if (unit == kind.units.end()) {
      std::vector<std::string_view> names;
      for (const Unit& each : kind.units) names.push_back(each.name);
      reject_word(name, "unit", names);
    }
    value *= unit->scale;
  }
  const bool in_range = value >= kind.least && value <= kind.most;  // A NaN is not.
  if (!in_range) reject(kind.expectation);
  return value;
}

}  // namespace

double parse_delay(std::string_view text) {
  return parse_quantity(
      text, {kTimeUnits, 0, 1e3, "use a time from 0 to 1000 s, such as 1e-7 or 100 ns"});
}

double parse_latency(std::string_view text) {
  return parse_quantity(
      text, {kTimeUnits, 1e-15, 1e3, "use a time from 1e-15 to 1000 s, such as 5e-7 or 500 ns"});
}

double parse_time_limit(std::string_view text) {
  if (text == "off" || text == "none") return 0;
  return parse_quantity(
      text, {kTimeUnits, 0, 1e9, "use a number of seconds, such as 600 or 0.5, or off"});
}

double parse_rate(std::string_view text) {
  return parse_quantity(
      text, {kRateUnits, 1, 1e18, "use a rate from 1 to 1e18 B/s, such as 12.5e9 or 12.5 GB/s"});
}

double parse_message_rate(std::string_view text) {
  if (text == "unlimited") return std::numeric_limits<double>::infinity();
  return parse_quantity(text,
                        {kMessageRateUnits, 1, 1e18,
                         "use 1 to 1e18 messages a second, such as 50e6 or 50 M/s, or unlimited"});
}

void refuse_ambiguous_unit(std::string_view typed) {
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    if (!typed.ends_with(prefix + "b/s")) continue;
    std::string cure = "write ";
    reject(
        cure.append(prefix).append("bit/s for bits, or ").append(prefix).append("B/s for bytes"));
  }
}

}  // namespace icc::core
