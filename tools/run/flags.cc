#include "tools/run/flags.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tools/harness/version.h"

namespace icc::run {
namespace {

struct Flag {
  std::string_view name;
  const char* setting;
  std::string_view value;  // Empty for a switch.
  const char* help;
};

constexpr auto kFlags = std::to_array<Flag>({
    {"--stats", "ICC_STATS", "", "at the end, print a profile of the collectives on all ranks"},
    {"--stats-file", "ICC_STATS_FILE", "FILE",
     "as --stats, and write the profile to a file as JSON"},
    {"--compare", "ICC_COMPARE", "",
     "give calls to iCC or the host at random, and print the time saved or lost"},
    {"--log", "ICC_LOG", "", "print the algorithm chosen for each call"},
    {"--verify", "ICC_VERIFY", "", "check that the ranks agree on each call"},
    {"--timeout", "ICC_TIMEOUT", "SECONDS", "end a call that is stuck for so long, with a report"},
    {"--reproducible", "ICC_REPRODUCIBLE", "", "sum in one order, fixed by the number of ranks"},
    {"--disable", "ICC_DISABLE", "", "leave every call to the host MPI"},
    {"--gpu-buffers", "ICC_GPU_BUFFERS", "WHETHER",
     "on leaves every call to a GPU-aware host, and off takes them"},
    {"--algorithm", "ICC_ALGORITHM", "RULES", "force algorithms, as in long or allreduce:bucket"},
    {"--topology", "ICC_TOPOLOGY", "SHAPE", "auto, flat, or a mesh or torus such as torus:4x4x8"},
    {"--node-topology", "ICC_NODE_TOPOLOGY", "SHAPE",
     "auto, flat, or sockets x caches x cores such as 2x8x8"},
    {"--placement", "ICC_PLACEMENT", "FILE",
     "the coordinates of each rank or host on that mesh or torus"},
    {"--threshold", "ICC_THRESHOLD", "SIZE",
     "the longest vector that takes the short algorithm, as in 4k"},
    {"--transport", "ICC_TRANSPORT", "NAME", "auto or p2p"},
    {"--tuning", "ICC_TUNING", "FILE", "a file of settings, such as icc-tune writes"},
});

[[noreturn]] void misuse(const std::string& cause) {
  throw Refusal(2, cause + "; see icc-run --help");
}

void print_help() {
  std::puts(
      "usage: mpiexec -n RANKS icc-run [FLAG...] [--] PROGRAM [ARGUMENT...]\n\n"
      "Runs an MPI program with iCC as its collective backend.\n");
  const auto print_row = [](const std::string& flag, const char* setting, const char* help) {
    std::printf("  %-21s %-17s %s\n", flag.c_str(), setting, help);
  };
  for (const Flag& flag : kFlags)
    print_row(std::string(flag.name).append(" ").append(flag.value), flag.setting, flag.help);
  print_row("--version", "", "print the versions of iCC and of its host MPI");
  print_row("-h, --help", "", "print this text");
  std::puts(
      "\nEach flag overrides the variable beside it. --flag=VALUE works too, as in --log=off.");
}

// Returns the last argument that it used.
char** apply_flag(char** argument) {
  const std::string text = *argument;
  const std::string name = text.substr(0, text.find('='));
  const auto* const flag = std::ranges::find(kFlags, name, &Flag::name);
  if (flag == kFlags.end()) misuse("unknown flag '" + name + "'");
  std::string value = "1";
  if (name != text) {
    value = text.substr(name.size() + 1);
  } else if (!flag->value.empty()) {
    value = *++argument != nullptr ? *argument : "";
  }
  if (value.empty() || value.starts_with("--")) misuse(name + " needs a value");
  setenv(flag->setting, value.c_str(), 1);
  return argument;
}

}  // namespace

char** apply_flags(char** arguments) {
  std::string hint;
  while (*arguments != nullptr && **arguments == '-') {
    const std::string_view text = *arguments;
    if (text == "--") {
      ++arguments;
      break;
    }
    if (text == "-h" || text == "--help" || text == "--version") {
      text == "--version" ? void(std::puts(bench::version_of("icc-run").c_str())) : print_help();
      return nullptr;
    }
    char** const last = apply_flag(arguments);
    hint =
        last == arguments ? "" : " (" + std::string(text) + " took '" + *last + "' as its value)";
    arguments = last + 1;
  }
  if (*arguments == nullptr) misuse("name a program to run" + hint);
  return arguments;
}

}  // namespace icc::run
