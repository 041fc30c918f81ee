// icc-tune: measures the machine, and writes the file for ICC_TUNING.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "icc/runtime/settings/settings.h"
#include "tools/harness/launch.h"
#include "tools/harness/report/output_file.h"
#include "tools/tune/measurements.h"
#include "tools/tune/probes.h"

namespace icc::tune {
namespace {

using bench::MpiJob;

void say(const MpiJob& job, const std::string& line) {
  if (!job.leads()) return;
  std::puts(line.c_str());
  std::fflush(stdout);
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::vector<std::string> remarks(const MpiJob& job, const RankLocations& found, bool quick) {
  const bench::Setup setup = job.describe();
  std::vector<std::string> lines = {
      std::to_string(job.ranks()) + " ranks on " + std::to_string(found.nodes) +
      (found.nodes == 1 ? " node; " : " nodes; ") + setup.host_mpi + "; " + setup.cpu};
  if (!found.shared_memory) lines.emplace_back("With ICC_TRANSPORT=p2p.");
  if (quick) lines.emplace_back("With --quick, so the figures are rough.");
  if (job.oversubscribed()) {
    lines.emplace_back(
        "Warning: a node has more ranks than cores, so times mostly show waiting; use fewer "
        "ranks.");
  }
  return lines;
}

Measurements measure(const MpiJob& job, bool quick) {
  const RankLocations found = locate_ranks();
  Measurements measurements;
  measurements.remarks = remarks(job, found, quick);
  for (const std::string& remark : measurements.remarks) say(job, remark);

  constexpr int kSteps = 5;
  int step = 0;
  const auto announce = [&](const char* subject, bool possible) {
    say(job, "[" + std::to_string(++step) + "/" + std::to_string(kSteps) + "] " + subject +
                 (possible ? "" : ": skipped"));
  };
  Probes probes(job, quick);
  const bool can_copy = found.local_pair && found.shared_memory;
  announce("shared memory against single copies", can_copy);
  if (found.local_pair && can_copy) {
    measurements.slots_against_single_copies =
        probes.slots_against_single_copies(*found.local_pair);
    // The rest is measured as it will run.
    setenv("ICC_SINGLE_COPY", single_copy_value(measurements.slots_against_single_copies).c_str(),
           1);
  }
  announce("latency and bandwidth within a node", found.local_pair.has_value());
  if (found.local_pair) measurements.within_node = probes.link(*found.local_pair);
  announce("latency and bandwidth between nodes", found.remote_pair.has_value());
  if (found.remote_pair) measurements.between_nodes = probes.link(*found.remote_pair);
  announce("reduction speed", true);
  measurements.reduce_rate = probes.reduce_rate();
  announce("short against long algorithms", true);
  measurements.short_against_long = probes.short_against_long();
  return measurements;
}

void tune(const bench::Options& options, const MpiJob& job) {
  if (job.ranks() < 2) {
    throw bench::JobFailure(bench::kExitUsage, "one rank has nobody to talk to; start 2 or more");
  }
  const std::string& path = options.tuning_path;
  job.on_leader(bench::kExitUsage, [&] { bench::require_writable(path); });
  const std::string text = tuning_text(measure(job, options.quick));
  job.on_leader(bench::kExitFailure, [&] {
    core::parse_tuning(text, path);  // A file that iCC would refuse must not replace a good one.
    bench::write_whole(path, text);
  });
  say(job, "\n" + text + "\nWrote " + path +
               ". To use it:\n  export ICC_TUNING=" + shell_word(std::filesystem::absolute(path)));
}

}  // namespace
}  // namespace icc::tune

int main(int argc, char** argv) {
  for (const char* setting : {"ICC_TUNING", "ICC_ALGORITHM", "ICC_THRESHOLD", "ICC_SINGLE_COPY",
                              "ICC_TOPOLOGY", "ICC_NODE_TOPOLOGY", "ICC_PLACEMENT", "ICC_CHUNK",
                              "ICC_LOG", "ICC_STATS", "ICC_STATS_FILE", "ICC_COMPARE"}) {
    unsetenv(setting);
  }
  return icc::bench::run_on_ranks(
      {.name = "icc-tune",
       .description = "Measures this machine, and writes the file for ICC_TUNING.\n"
                      "Launches its own ranks, unless started by mpiexec or srun.",
       .chooses_cells = false,
       .tunes = true},
      icc::tune::tune, argc, argv);
}
