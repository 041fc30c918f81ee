#include "tools/harness/report/formats.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace icc::bench {
namespace {

using Json = nlohmann::ordered_json;

Json fields(const Setup& setup) {
  return {{"host_mpi", setup.host_mpi}, {"cpu", setup.cpu},
          {"ranks", setup.ranks},       {"oversubscribed", setup.oversubscribed},
          {"topology", setup.topology}, {"forced_algorithm", setup.forced_algorithm}};
}

Json fields(const Result& result) {
  return {{"collective", result.collective},
          {"bytes", result.bytes},
          {"algorithm", result.algorithm},
          {"host_seconds", result.host_seconds},
          {"icc_seconds", result.icc_seconds},
          {"speedup", result.speedup()},
          {"calls", result.calls},
          {"rounds", result.rounds},
          {"group", result.group},
          {"host_spread", spread(result.samples.host)},
          {"icc_spread", spread(result.samples.icc)},
          {"speedup_spread", result.speedup_spread()},
          {"repeated_seconds", result.repeated_seconds},
          {"repeated_spread", spread(result.samples.repeated)},
          {"over_repeated", result.over_repeated()},
          {"over_repeated_spread", result.over_repeated_spread()}};
}

Json summary(const Report& report) {
  return {{"geometric_mean_speedup", report.geometric_mean_speedup()},
          {"geometric_mean_spread", report.geometric_mean_spread()},
          {"worst", fields(report.worst())}};
}

int format_version(const Report& report) {
  const auto is_pattern = [](const Result& result) { return result.group != kRepeatedGroup; };
  return std::ranges::any_of(report.results, is_pattern) ? kFormatVersionWithPatterns
                                                         : kFormatVersion;
}

Json csv_row(const Report& report, const Result& result) {
  Json row = {{"format_version", format_version(report)}};
  row.update(fields(report.setup));
  row.update(fields(result));
  return row;
}

// Quoted as RFC 4180 asks.
std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.dump();
  const auto& text = value.get_ref<const std::string&>();
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string to_json(const Report& report) {
  Json results = Json::array();
  for (const Result& result : report.results) results.push_back(fields(result));
  Json groups = Json::object();
  for (const Report& group : report.groups()) groups[group.results[0].group] = summary(group);
  const Json document = {
      {"format", "icc-bench"},         {"format_version", format_version(report)},
      {"setup", fields(report.setup)}, {"results", results},
      {"summary", summary(report)},    {"groups", groups}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_csv(const Report& report) {
  std::string text;
  const Json columns = csv_row({}, {});
  for (const auto& column : columns.items()) text += column.key() + ',';
  text.back() = '\n';
  for (const Result& result : report.results) {
    for (const Json& value : csv_row(report, result)) text += csv_field(value) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace icc::bench
