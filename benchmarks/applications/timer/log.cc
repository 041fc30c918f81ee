#include "benchmarks/applications/timer/log.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

namespace icc::bench {
namespace {

struct Record {
  const char* name;
  std::int64_t entered;  // 0 for a wait that was not seen.
  std::int64_t left;
};

// Communicators with the same members share a list, since a correct program makes their blocking
// calls in one order. A deque never copies its records to grow.
using Records = std::deque<Record>;

struct Log {
  Log() {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    PMPI_Get_library_version(version.data(), &length);
    host = version.data();
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  }

  pid_t process = getpid();
  int rank = 0;
  std::string host;
  int key = MPI_KEYVAL_INVALID;  // Of the attribute that points to a communicator's records.
  std::map<std::vector<int>, Records> by_members;
  std::unordered_map<MPI_Request, Record*> waits;
};

std::mutex log_mutex;
Log* the_log = nullptr;  // Never freed, since calls may come from other exit handlers.

// As ranks of the world. An inter-communicator has none, and its calls count as untimed.
std::vector<int> members_of(MPI_Comm comm) {
  int is_inter = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  if (is_inter != 0) return {};
  int size = 0;
  PMPI_Comm_size(comm, &size);
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> members(size);
  PMPI_Group_translate_ranks(group, size, ranks.data(), world, members.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return members;
}

Records& records_of(MPI_Comm comm) {
  if (the_log == nullptr) the_log = new Log;
  Records* records = nullptr;
  int found = 0;
  PMPI_Comm_get_attr(comm, the_log->key, &records, &found);
  if (found == 0) {
    records = &the_log->by_members[members_of(comm)];
    PMPI_Comm_set_attr(comm, the_log->key, records);
  }
  return *records;
}

// So that a drop-in which failed to load cannot pass for one that ran.
const char* library_behind_timer() {
  Dl_info found{};
  return dladdr(dlsym(RTLD_NEXT, "MPI_Allreduce"), &found) != 0 ? found.dli_fname : "";
}

[[gnu::destructor]] void write_log() {
  const char* directory = std::getenv("ICC_BENCH_TIMER_DIRECTORY");
  if (directory == nullptr || the_log == nullptr || the_log->process != getpid()) return;
  const std::string path = std::string(directory) + "/" + std::to_string(the_log->rank);
  std::ofstream file(path);
  file << the_log->host.substr(0, the_log->host.find_first_of(",\n")) << '\n'
       << library_behind_timer() << '\n';
  for (const auto& [members, records] : the_log->by_members) {
    file << "members";
    for (const int member : members) file << ' ' << member;
    file << '\n';
    for (const Record& record : records) {
      file << record.name << ' ' << record.entered << ' ' << record.left << '\n';
    }
  }
  file.close();
  if (!file) std::perror(path.c_str());
}

}  // namespace

std::int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void log_call(const char* name, MPI_Comm comm, std::int64_t entered, std::int64_t left,
              MPI_Request request) {
  const std::lock_guard lock(log_mutex);
  Records& records = records_of(comm);
  records.push_back({name, entered, left});
  if (request == MPI_REQUEST_NULL) return;
  // The wait gets its place now, since ranks may wait in different orders.
  the_log->waits[request] = &records.emplace_back(Record{"wait", 0, 0});
}

void log_wait(MPI_Request request, std::int64_t entered, std::int64_t left) {
  const std::lock_guard lock(log_mutex);
  if (the_log == nullptr) return;
  if (const auto wait = the_log->waits.extract(request)) *wait.mapped() = {"wait", entered, left};
}

}  // namespace icc::bench
