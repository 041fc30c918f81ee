#include "tools/harness/launch.h"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "iCC_group.h"
#include "icc/mpi/launcher.h"

namespace icc::bench {
namespace {

// Holds the rank count asked of mpiexec. Stops a launcher that sets none of the usual variables
// from being started again and again.
constexpr const char* kLaunchedRanks = "ICC_BENCH_LAUNCHED_RANKS";

void print(const Program& program, const EarlyExit& early_exit) {
  if (early_exit.status == 0) {
    std::fputs(early_exit.text.c_str(), stdout);
    std::fflush(stdout);
  } else {
    std::fprintf(stderr, "%s: %s\n", program.name.c_str(), early_exit.text.c_str());
  }
}

// `bazel run` starts a program in its runfiles, where no user's relative path makes sense.
void return_to_users_directory() {
  // The first is set if bazelw was called from outside the workspace. The ranks inherit neither.
  constexpr std::array kVariables{"BAZELW_CALLER_DIRECTORY", "BUILD_WORKING_DIRECTORY"};
  const auto* const named = std::ranges::find_if(kVariables, std::getenv);
  if (named != kVariables.end()) std::filesystem::current_path(std::getenv(*named));
  for (const char* variable : kVariables) unsetenv(variable);
}

// Open MPI otherwise refuses root, and more ranks than cores. The user's own values win.
void relax_open_mpi() {
  setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 0);
  setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 0);
  setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);                   // Version 4.
  setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", 0);  // Version 5.
}

// Returns only if it fails.
EarlyExit become_launcher(const Options& options, int argc, char** argv) {
  std::string mpiexec = options.mpiexec.empty() ? mpi::host_mpiexec() : options.mpiexec;
  std::string count_flag = "-n";
  std::string ranks = std::to_string(options.ranks.value_or(kDefaultRanks));
  std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<char*> command{mpiexec.data(), count_flag.data(), ranks.data(), self.data()};
  command.insert(command.end(), argv + 1, argv + argc);
  command.push_back(nullptr);
  setenv(kLaunchedRanks, ranks.c_str(), 1);
  relax_open_mpi();
  execvp(mpiexec.c_str(), command.data());
  const std::string cause = std::strerror(errno);
  return {kExitUsage, "cannot run '" + mpiexec + "': " + cause +
                          "; name the host MPI's launcher with --mpiexec"};
}

void export_settings(const Options& options) {
  if (!options.topology.empty()) setenv("ICC_TOPOLOGY", options.topology.c_str(), 1);
  if (!options.algorithm.empty()) setenv("ICC_ALGORITHM", options.algorithm.c_str(), 1);
}

void check_launch(const Options& options, const MpiJob& job, const mpi::Launcher& launcher) {
  if (const auto mistake = mpi::launch_mistake(launcher, job.ranks()))
    throw JobFailure(kExitUsage, *mistake);
  if (options.ranks && *options.ranks != job.ranks()) {
    throw JobFailure(kExitUsage, "the flags ask for " + std::to_string(*options.ranks) +
                                     " ranks but the launcher started " +
                                     std::to_string(job.ranks()) +
                                     "; make them agree, or run without the launcher");
  }
}

void start_icc(const MpiJob& job) {
  const long code = iCC_g_Group_init();
  // iCC has printed which one, and its valid values.
  job.fail_if_any(code == iCC_g_ERROR_SETTING ? "stopped by a bad setting" : "", kExitUsage);
  job.fail_if_any(code == iCC_g_OK ? "" : iCC_g_Error_detail(), kExitFailure);
}

std::optional<EarlyExit> run_body(Body body, const Options& options, const MpiJob& job,
                                  const mpi::Launcher& launcher) {
  std::optional<EarlyExit> early_exit;
  try {
    check_launch(options, job, launcher);
    start_icc(job);
    body(options, job);
  } catch (const JobFailure& failure) {
    early_exit = {failure.status, failure.what()};
  }
  if (iCC_g_INIT != 0) iCC_g_Finalize();
  return early_exit;
}

int run_as_rank(const Program& program, Body body, const CommandLine& line,
                const mpi::Launcher& launcher) {
  export_settings(line.options);
  // A linked drop-in's MPI_Init would end the job at a bad setting, with a status of its own.
  PMPI_Init(nullptr, nullptr);
  const MpiJob job;
  const std::optional<EarlyExit> early_exit =
      line.early_exit ? line.early_exit : run_body(body, line.options, job, launcher);
  // Only the first may fail, or the launcher could stop it before it has said why.
  if (mpi::launch_mistake(launcher, job.ranks()) && !launcher.started_first) {
    MPI_Finalize();
    return 0;
  }
  if (early_exit && job.leads()) print(program, *early_exit);
  job.barrier();
  MPI_Finalize();
  return early_exit ? early_exit->status : 0;
}

}  // namespace

int run_on_ranks(const Program& program, Body body, int argc, char** argv) {
  try {
    return_to_users_directory();
    const CommandLine line = parse_command_line(program, argc, argv);
    if (const auto launcher = mpi::find_launcher(std::getenv(kLaunchedRanks)))
      return run_as_rank(program, body, line, *launcher);
    const EarlyExit early_exit =
        line.early_exit ? *line.early_exit : become_launcher(line.options, argc, argv);
    print(program, early_exit);
    return early_exit.status;
  } catch (const std::exception& error) {
    // Perhaps on this rank alone, with the others waiting for it.
    print(program, {kExitFailure, error.what()});
    int started = 0;
    MPI_Initialized(&started);
    if (started != 0) MPI_Abort(MPI_COMM_WORLD, kExitFailure);
    return kExitFailure;
  }
}

}  // namespace icc::bench
