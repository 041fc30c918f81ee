#include "icc/runtime/settings/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

using Text = std::string_view;

void require_text(Text text, const FileKind& kind) {
  if (text.size() > kind.most_bytes) {
    reject("the file is over the limit of " + std::to_string(kind.most_bytes >> 10) +
           " KiB; name " + kind.example);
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

}  // namespace

std::string read_file(const std::string& path, const FileKind& kind) {
  const auto reject_file = [&](const std::string& cause) {
    reject("cannot read the file: " + cause + "; name one that rank 0 can read, or unset " +
           kind.variable);
  };
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) reject_file(error.message());
  if (is_directory(status)) reject_file("it is a directory");
  // A pipe could block, and would be empty when it is read again.
  if (!is_regular_file(status)) reject_file("it is not a regular file");

  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) reject_file(std::generic_category().message(errno));
  std::string text;
  std::array<char, 16 << 10> block{};
  for (std::size_t got = 1; got > 0 && text.size() <= kind.most_bytes;
       text.append(block.data(), got))
    got = std::fread(block.data(), 1, block.size(), file.get());
  if (std::ferror(file.get()) != 0) reject_file(std::generic_category().message(errno));
  require_text(text, kind);
  return text;
}

std::vector<TextLine> lines_of(Text file, const FileKind& kind) {
  require_text(file, kind);
  const std::string cleaned = plain(file);
  std::vector<TextLine> lines;
  int number = 0;
  for (const Text line : split(cleaned, "\n")) {
    ++number;
    const Text typed = trimmed(line.substr(0, line.find('#')));
    if (!typed.empty()) lines.push_back({number, std::string(typed)});
  }
  return lines;
}

}  // namespace icc::core
