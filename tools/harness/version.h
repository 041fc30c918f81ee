#pragma once

#include <string>

namespace icc::bench {

inline constexpr const char* kVersionHelp = "Print the versions of iCC and of its host MPI";

// What --version prints: iCC's version, and the MPI that it was built for.
std::string version_of(const std::string& program);

}  // namespace icc::bench
