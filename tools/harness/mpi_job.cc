#include "tools/harness/mpi_job.h"

#include <malloc.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "tools/harness/options.h"
#include "tools/harness/sizes.h"

namespace icc::bench {
namespace {

// The host's blocking calls may spin, which starves ranks that share the core.
template <typename Start, typename... Arguments>
void run_yielding(Start start, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(arguments..., MPI_COMM_WORLD, &request);
  int done = 0;
  while (PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) sched_yield();
}

struct Affinity {
  std::array<char, MPI_MAX_PROCESSOR_NAME> node;
  cpu_set_t cores;
};

std::vector<Affinity> gather_affinities(int ranks) {
  Affinity own{};
  int length = 0;
  PMPI_Get_processor_name(own.node.data(), &length);
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  std::vector<Affinity> affinities(ranks);
  constexpr int kBytes = sizeof(Affinity);
  run_yielding(PMPI_Iallgather, &own, kBytes, MPI_BYTE, affinities.data(), kBytes, MPI_BYTE);
  return affinities;
}

// "MPICH Version:\t4.0.2\n..." gives "MPICH 4.0.2"; "Open MPI v4.1.4, ..." gives "Open MPI v4.1.4".
std::string host_mpi_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> buffer{};
  int length = 0;
  PMPI_Get_library_version(buffer.data(), &length);
  const std::string version = buffer.data();
  std::istringstream words(version.substr(0, version.find_first_of(",\n")));
  std::string name;
  for (std::string word; words >> word;) {
    if (word != "Version:") name.append(name.empty() ? "" : " ").append(word);
  }
  return name;
}

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

MpiJob::MpiJob() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  // A launcher may bind each rank to one core, so a node's cores are those of all its ranks.
  const std::vector<Affinity> affinities = gather_affinities(ranks_);
  cpu_set_t cores{};
  for (const Affinity& affinity : affinities) {
    if (affinity.node != affinities[rank_].node) continue;
    ++ranks_on_node_;
    CPU_OR(&cores, &cores, &affinity.cores);
  }
  oversubscribed_ = largest(ranks_on_node_ - CPU_COUNT(&cores)) > 0;
}

Setup MpiJob::describe() const {
  const std::string cpu = proc_field("/proc/cpuinfo", "model name");
  return {.host_mpi = host_mpi_name(),
          .cpu = cpu.empty() ? "unknown" : cpu,
          .ranks = ranks_,
          .oversubscribed = oversubscribed_,
          .topology = setting("ICC_TOPOLOGY"),
          .forced_algorithm = setting("ICC_ALGORITHM")};
}

void MpiJob::barrier() const {
  if (oversubscribed_) {
    run_yielding(PMPI_Ibarrier);
  } else {
    PMPI_Barrier(MPI_COMM_WORLD);  // Releases the ranks closer together.
  }
}

double MpiJob::largest(double value) {
  double result = 0;
  run_yielding(PMPI_Iallreduce, &value, &result, 1, MPI_DOUBLE, MPI_MAX);
  return result;
}

int MpiJob::decided_by_leader(int value) {
  run_yielding(PMPI_Ibcast, &value, 1, MPI_INT, 0);
  return value;
}

void MpiJob::fail_if_any(std::string problem, int status) const {
  const int candidate = problem.empty() ? ranks_ : rank_;
  int reporter = 0;
  run_yielding(PMPI_Iallreduce, &candidate, &reporter, 1, MPI_INT, MPI_MIN);
  if (reporter == ranks_) return;
  int length = static_cast<int>(problem.size());
  run_yielding(PMPI_Ibcast, &length, 1, MPI_INT, reporter);
  problem.resize(length);
  run_yielding(PMPI_Ibcast, problem.data(), length, MPI_CHAR, reporter);
  throw JobFailure(status, problem);
}

void MpiJob::on_leader(int failure_status, const std::function<void()>& action) const {
  std::string problem;
  try {
    if (leads()) action();
  } catch (const std::runtime_error& error) {
    problem = error.what();
  }
  fail_if_any(problem, failure_status);
}

void MpiJob::require_equal(const std::string& what, int count, const ByIndex& found,
                           const ByIndex& expected) const {
  std::string problem;
  for (int i = 0; i < count && problem.empty(); ++i) {
    if (found(i) == expected(i)) continue;
    problem = what + " is wrong on rank " + std::to_string(rank_) + ": element " +
              std::to_string(i) + " is " + std::to_string(found(i)) + ", not " +
              std::to_string(expected(i));
  }
  fail_if_any(problem, kExitFailure);
}

void MpiJob::require_memory(std::int64_t bytes_per_rank) const {
  const std::int64_t needed = bytes_per_rank * ranks_on_node_;
  const std::int64_t present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  fail_if_any(needed <= present ? ""
                                : "the buffers need " + std::to_string(needed / kMiB) +
                                      " MiB on a node that has " + std::to_string(present / kMiB) +
                                      " MiB; use fewer ranks or smaller sizes",
              kExitUsage);
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

std::string proc_field(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(": \t", key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return {};
}

}  // namespace icc::bench
