// The file that ICC_TUNING names: how it falls into `key = value` lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "icc/runtime/settings/text_file.h"

namespace icc::core {

inline constexpr int kTuningVersion = 1;
inline constexpr FileKind kTuningFile{"ICC_TUNING", 64 << 10,
                                      "a tuning file, such as icc-tune writes"};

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
