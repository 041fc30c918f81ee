// The flags of icc-run, each of which stands for a setting.
#pragma once

#include <stdexcept>
#include <string>

namespace icc::run {

struct Refusal : std::runtime_error {
  Refusal(int exit_status, const std::string& cause) : runtime_error(cause), status(exit_status) {}
  int status;
};

// Puts the settings of the leading flags in the environment, and returns the program's own command
// line. That is null if a flag asked only for text, which has been printed.
char** apply_flags(char** arguments);

}  // namespace icc::run
