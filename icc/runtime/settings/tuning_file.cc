#include "icc/runtime/settings/tuning_file.h"

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

using Text = std::string_view;

Text unquoted(Text value) {
  const bool quoted = value.size() >= 2 && value.front() == value.back() &&
                      (value.front() == '"' || value.front() == '\'');
  return quoted ? trimmed(value.substr(1, value.size() - 2)) : value;
}

TuningLine take_apart(int number, Text typed) {
  constexpr Text kPrefix = "icc_";
  const std::size_t equals = typed.find('=');
  const bool assigns = equals < typed.find('/');  // After a slash it is a knob's.
  std::string key =
      lower_case(trimmed(typed.substr(0, assigns ? equals : typed.find_first_of(" \t:"))));
  if (key.starts_with(kPrefix)) key.erase(0, kPrefix.size());
  const Text value = assigns ? unquoted(trimmed(typed.substr(equals + 1))) : "";
  return {number, std::string(typed), key, std::string(value)};
}

}  // namespace

std::vector<TuningLine> tuning_lines(Text text) {
  std::vector<TuningLine> lines;
  for (const TextLine& line : lines_of(text, kTuningFile)) {
    // Later in a line a semicolon separates the clauses of `algorithm`.
    if (!line.text.starts_with(';')) lines.push_back(take_apart(line.number, line.text));
  }
  return lines;
}

}  // namespace icc::core
