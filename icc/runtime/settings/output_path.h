// The file that ICC_STATS_FILE names.
#pragma once

#include <string>

namespace icc::core {

// Absolute, as the program may change directory. It creates nothing, and throws a Failure with the
// cause if this process could not write there.
std::string writable_path(const std::string& typed);

}  // namespace icc::core
