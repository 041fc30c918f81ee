// icc-plan: lists the algorithms that could serve a call, and draws the one that would.

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"
#include "tools/plan/json.h"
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

void save(const std::string& text, const std::string& path, const std::string& flag) {
  std::ofstream file(path);
  file << text;
  file.close();
  if (file) return;
  throw std::runtime_error("cannot write " + path + " (" + std::strerror(errno) + "); give " +
                           flag + " a file in a directory that you may write to");
}

void require_drawable(const Call& call) {
  const core::TopologySetting& setting = call.machine().setting;
  const int size = std::max(call.ranks(), setting.points());
  if (size > kMostRanksInPicture) {
    core::reject("--svg draws at most " + std::to_string(kMostRanksInPicture) + " ranks, and " +
                 setting.text() + " has " + std::to_string(size) +
                 "; use a smaller topology, or leave --svg out");
  }
  if (setting.sides.size() > kMostAxesInPicture) {
    core::reject("--svg draws at most " + std::to_string(kMostAxesInPicture) + " sides, and " +
                 setting.text() + " has more; use fewer, or leave --svg out");
  }
}

void run(const Flags& flags) {
  return_to_users_directory();
  const std::vector<Call> calls = Call::all_of(flags);
  const Call& call = calls.back();
  if (!flags.svg.empty()) require_drawable(call);
  std::set<std::string> warnings{""};
  core::Choice choice;
  for (const Call& each : calls) {
    choice = each.choose();
    if (warnings.insert(choice.warning).second) std::cerr << "icc-plan: " << choice.warning << '\n';
  }
  const bool prints_json = flags.json == "-";
  if (prints_json) {
    std::cout << json_of(calls);
  } else if (flags.sizes.empty()) {
    print_candidates(call, choice.winner, std::cout);
  } else {
    print_sweep(calls, std::cout);
  }
  if (flags.timing) print_timing(call, std::cout);
  if (!flags.json.empty() && !prints_json) save(json_of(calls), flags.json, "--json");
  if (flags.svg.empty()) return;
  save(svg_of(call, choice.winner), flags.svg, "--svg");
  if (!prints_json)
    std::cout << "Drew it in " << std::filesystem::absolute(flags.svg).string() << '\n';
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
