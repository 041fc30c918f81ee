// The library's messages to the user.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace icc::core {

// One write, so that the lines of different ranks do not mix.
inline void report(std::string_view message) {
  const std::string line = "icc: " + std::string(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

}  // namespace icc::core
