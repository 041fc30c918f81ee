// The file that ICC_TUNING names: how it is read, and how it falls into `key = value` lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace icc::core {

inline constexpr int kTuningVersion = 1;
inline constexpr std::size_t kMaxTuningBytes = 64 << 10;

// Stops just past the limit. Throws a Failure with the cause, which does not repeat the path.
std::string read_tuning_file(const std::string& path);

// A line that is neither blank nor a comment.
struct TuningLine {
  int number = 0;
  std::string typed;  // Without its comment.
  std::string key;    // In lower case, without "icc_". The first word, if there is no '='.
  std::string value;  // Without its quotes. Empty if there is no '='.
};

// Throws a Failure only if this is no text, or too long.
std::vector<TuningLine> tuning_lines(std::string_view text);

}  // namespace icc::core
