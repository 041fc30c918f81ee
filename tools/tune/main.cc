// icc-tune: measures the machine, and writes the file for ICC_TUNING.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "icc/runtime/settings/settings.h"
#include "tools/harness/launch.h"
#include "tools/harness/report/output_file.h"
#include "tools/tune/findings.h"
#include "tools/tune/probes.h"

namespace icc::tune {
namespace {

using bench::World;

void say(const World& world, const std::string& line) {
  if (!world.leads()) return;
  std::puts(line.c_str());
  std::fflush(stdout);
}

// Rank 0 alone touches the file, but all ranks stop if it cannot.
template <typename Action>
void on_leader(const World& world, int failure_status, Action action) {
  std::string problem;
  try {
    if (world.leads()) action();
  } catch (const std::runtime_error& error) {
    problem = error.what();
  }
  world.fail_if_any(problem, failure_status);
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::vector<std::string> remarks(const World& world, const Survey& found, bool quick) {
  const bench::Setup setup = world.describe();
  std::vector<std::string> lines = {
      std::to_string(world.ranks()) + " ranks on " + std::to_string(found.nodes) +
      (found.nodes == 1 ? " node; " : " nodes; ") + setup.host_mpi + "; " + setup.cpu};
  if (!found.shared_memory) lines.emplace_back("With ICC_TRANSPORT=p2p.");
  if (quick) lines.emplace_back("With --quick, so the figures are rough.");
  if (world.oversubscribed()) {
    lines.emplace_back(
        "Warning: a node has more ranks than cores, so times mostly show waiting; use fewer "
        "ranks.");
  }
  return lines;
}

Findings measure(const World& world, bool quick) {
  const Survey found = survey();
  Findings findings;
  findings.remarks = remarks(world, found, quick);
  for (const std::string& remark : findings.remarks) say(world, remark);

  constexpr int kSteps = 5;
  int step = 0;
  const auto announce = [&](const char* subject, bool possible) {
    say(world, "[" + std::to_string(++step) + "/" + std::to_string(kSteps) + "] " + subject +
                   (possible ? "" : ": skipped"));
  };
  Probes probes(world, quick);
  const bool can_copy = found.neighbours && found.shared_memory;
  announce("slots against single copies", can_copy);
  if (found.neighbours && can_copy) {
    findings.slots_against_single_copies = probes.slots_against_single_copies(*found.neighbours);
    // The rest is measured as it will run.
    setenv("ICC_SINGLE_COPY", single_copy_value(findings.slots_against_single_copies).c_str(), 1);
  }
  announce("latency and bandwidth within a node", found.neighbours.has_value());
  if (found.neighbours) findings.within_node = probes.link(*found.neighbours);
  announce("latency and bandwidth between nodes", found.strangers.has_value());
  if (found.strangers) findings.between_nodes = probes.link(*found.strangers);
  announce("reduction speed", true);
  findings.reduce_rate = probes.reduce_rate();
  announce("short against long algorithms", true);
  findings.short_against_long = probes.short_against_long();
  return findings;
}

void tune(const bench::Options& options, const World& world) {
  if (world.ranks() < 2) {
    throw bench::Failure(bench::kExitUsage, "one rank has nobody to talk to; start 2 or more");
  }
  const std::string& path = options.tuning_path;
  on_leader(world, bench::kExitUsage, [&] { bench::require_writable(path); });
  const std::string text = tuning_text(measure(world, options.quick));
  on_leader(world, bench::kExitFailure, [&] {
    core::parse_tuning(text, path);  // A file that iCC would refuse must not replace a good one.
    bench::write_whole(path, text);
  });
  say(world, "\n" + text + "\nWrote " + path + ". To use it:\n  export ICC_TUNING=" +
                 shell_word(std::filesystem::absolute(path)));
}

}  // namespace
}  // namespace icc::tune

int main(int argc, char** argv) {
  for (const char* setting : {"ICC_TUNING", "ICC_ALGORITHM", "ICC_THRESHOLD", "ICC_SINGLE_COPY",
                              "ICC_TOPOLOGY", "ICC_CHUNK", "ICC_LOG", "ICC_STATS"}) {
    unsetenv(setting);
  }
  return icc::bench::run_on_ranks(
      {.name = "icc-tune",
       .description = "Measures this machine, and writes the file for ICC_TUNING.\n"
                      "Launches its own ranks, unless started by mpiexec.",
       .chooses_cells = false,
       .tunes = true},
      icc::tune::tune, argc, argv);
}
