#include "icc/mpi/launcher.h"

#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace icc::mpi {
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

std::optional<Launcher> find_launcher(const char* ranks_asked_for) {
  // Within Slurm an mpiexec starts its daemons by srun, so its own variables come first.
  const auto rank = first_set({"PMI_RANK", "PMI_ID", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"});
  auto ranks = first_set({"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"});
  if (!ranks && ranks_asked_for != nullptr) ranks = ranks_asked_for;
  if (!ranks && is_task_of_srun()) {
    return Launcher{first_set({"SLURM_PROCID"}) == "0",
                    first_set({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}).value_or("1") != "1", true};
  }
  if (!rank && !ranks) return std::nullopt;
  return Launcher{rank.value_or("0") == "0", ranks.value_or("1") != "1"};
}

const char* host_mpiexec() { return ICC_HOST_MPIEXEC; }

std::optional<std::string> launch_mistake(const Launcher& launcher, int world_size) {
  if (world_size > 1 || !launcher.started_several) return std::nullopt;
  if (launcher.is_srun) {
    return "srun started each task as a job of one rank, so it does not speak the protocol "
           "of " ICC_HOST_NAME
           "; give srun --mpi=pmi2 or --mpi=pmix, or launch with " ICC_HOST_MPIEXEC;
  }
  return "each process is a job of one rank, because the launcher does not belong to " ICC_HOST_NAME
         ", which this program uses; launch it with " ICC_HOST_MPIEXEC;
}

}  // namespace icc::mpi
