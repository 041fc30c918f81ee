// Reads the files that settings name, as people and their editors save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace icc::core {

struct FileKind {
  const char* variable;
  std::size_t most_bytes;
  const char* example;  // Follows "name".
};

// Throws a Failure with the cause, which does not repeat the path.
std::string read_file(const std::string& path, const FileKind& kind);

struct TextLine {
  int number;
  std::string text;  // Trimmed, and without its comment.
};

// Those that are not empty. Throws a Failure if the file is too long or is not text.
std::vector<TextLine> lines_of(std::string_view file, const FileKind& kind);

}  // namespace icc::core
