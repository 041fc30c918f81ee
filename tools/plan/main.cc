// icc-plan: lists the algorithms that could serve a call, and draws the one that would.

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"
#include "tools/plan/listing.h"
#include "tools/plan/picture.h"
#include "tools/plan/timing.h"

namespace icc::plan {
namespace {

constexpr int kExitUsage = 2;

// `bazel run` starts a program in its runfiles, where no user's relative path makes sense.
void return_to_users_directory() {
  for (const char* variable : {"BAZELW_CALLER_DIRECTORY", "BUILD_WORKING_DIRECTORY"}) {
    if (const char* directory = std::getenv(variable)) {
      std::filesystem::current_path(directory);
      return;
    }
  }
}

void save(const std::string& text, const std::string& path) {
  std::ofstream file(path);
  file << text;
  file.close();
  if (file) return;
  throw std::runtime_error("cannot write " + path + " (" + std::strerror(errno) +
                           "); give --svg a file in a directory that you may write to");
}

void run(const Flags& flags) {
  return_to_users_directory();
  const Call call(flags);
  if (!flags.svg.empty() && call.ranks() > kMostRanksInPicture) {
    core::reject("--svg draws at most " + std::to_string(kMostRanksInPicture) + " ranks, and " +
                 flags.topology + " has " + std::to_string(call.ranks()) +
                 "; use a smaller topology, or leave --svg out");
  }
  const core::Choice choice = call.choose();
  if (!choice.warning.empty()) std::cerr << "icc-plan: " << choice.warning << '\n';
  print_candidates(call, choice.winner, std::cout);
  if (flags.timing) print_timing(call, std::cout);
  if (!flags.svg.empty()) {
    save(svg_of(call, choice.winner), flags.svg);
    std::cout << "Drew it in " << std::filesystem::absolute(flags.svg).string() << '\n';
  }
}

}  // namespace
}  // namespace icc::plan

int main(int argc, char** argv) {
  try {
    if (const auto flags = icc::plan::parse_flags(argc, argv)) icc::plan::run(*flags);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "icc-plan: " << error.what() << '\n';
    const bool is_usage = dynamic_cast<const icc::core::Failure*>(&error) != nullptr;
    return is_usage ? icc::plan::kExitUsage : EXIT_FAILURE;
  }
}
