#include "icc/runtime/settings/tuning_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

using Text = std::string_view;

[[noreturn]] void reject_file(const std::string& cause) {
  reject("cannot read the file: " + cause + "; name one that rank 0 can read, or unset ICC_TUNING");
}

void require_text(Text text) {
  if (text.size() > kMaxTuningBytes) {
    reject("the file is over the limit of " + std::to_string(kMaxTuningBytes >> 10) +
           " KiB; name a tuning file, such as icc-tune writes");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.find('\0') != Text::npos) {
    reject("the file is UTF-16, or not text at all; save it as UTF-8");
  }
}

// Undoes what editors and web pages do to plain text.
std::string plain(Text text) {
  constexpr std::pair<Text, Text> kReplacements[] = {
      {"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}, {"\u00a0", " "}};
  std::string result;
  while (!text.empty()) {
    const auto* const found = std::ranges::find_if(
        kReplacements, [&](const auto& each) { return text.starts_with(each.first); });
    const bool replaced = found != std::end(kReplacements);
    result += replaced ? found->second : text.substr(0, 1);
    text.remove_prefix(replaced ? found->first.size() : 1);
  }
  return result;
}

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

std::string read_tuning_file(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) reject_file(error.message());
  if (is_directory(status)) reject_file("it is a directory");
  // A pipe could block, and would be empty when it is read again.
  if (!is_regular_file(status)) reject_file("it is not a regular file");

  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) reject_file(std::generic_category().message(errno));
  std::string text(kMaxTuningBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) reject_file(std::generic_category().message(errno));
  return text;
}

std::vector<TuningLine> tuning_lines(Text text) {
  require_text(text);
  const std::string cleaned = plain(text);
  std::vector<TuningLine> lines;
  int number = 0;
  for (const Text line : split(cleaned, "\n")) {
    ++number;
    const Text typed = trimmed(line.substr(0, line.find('#')));
    // Later in a line a semicolon separates the clauses of `algorithm`.
    if (!typed.empty() && !typed.starts_with(';')) lines.push_back(take_apart(number, typed));
  }
  return lines;
}

}  // namespace icc::core
