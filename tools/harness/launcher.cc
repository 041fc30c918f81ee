#include "tools/harness/launcher.h"

#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace icc::bench {
namespace {

std::optional<std::string_view> first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return value;
  }
  return std::nullopt;
}

// Slurm gives a SLURM_PROCID to a batch script too, and to the shells of salloc and `srun --pty`.
bool is_task_of_srun() {
  constexpr std::string_view kInteractiveStep = "4294967290";
  if (first_set({"SLURM_PTY_PORT"}) && isatty(STDIN_FILENO) != 0) return false;
  const auto step = first_set({"SLURM_STEP_ID"});
  return first_set({"SLURM_PROCID"}) &&
         (step ? step != kInteractiveStep : first_set({"ENVIRONMENT"}) != "BATCH");
}

}  // namespace

std::optional<Launcher> find_launcher() {
  // Within Slurm an mpiexec starts its daemons by srun, so its own variables come first.
  const auto rank = first_set({"PMI_RANK", "PMI_ID", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"});
  const auto ranks = first_set({"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", kLaunchedRanks});
  if (!ranks && is_task_of_srun()) {
    return Launcher{first_set({"SLURM_PROCID"}) == "0",
                    first_set({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}).value_or("1") != "1", true};
  }
  if (!rank && !ranks) return std::nullopt;
  return Launcher{rank.value_or("0") == "0", ranks.value_or("1") != "1"};
}

}  // namespace icc::bench
