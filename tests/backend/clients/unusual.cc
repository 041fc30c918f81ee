// Programs for two ranks that start, wait or end in unusual ways. The argument picks one.
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s\n", claim);
  std::_Exit(EXIT_FAILURE);
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

void sum(MPI_Comm comm) {
  int value = rank_in(comm) + 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
  require(value == 3, "the sum is right");
}

// The late starts call PMPI, as a profiler that owns MPI_Init and MPI_Finalize does.
void late_start() {
  PMPI_Init(nullptr, nullptr);
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int*) -> int {
    require(false, "no attribute is copied");
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  sum(MPI_COMM_WORLD);
  sum(MPI_COMM_WORLD);
  PMPI_Finalize();
}

void late_start_beside_idup() {
  PMPI_Init(nullptr, nullptr);
  MPI_Comm child = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &child, &request);
  for (int test = 0, done = 0; rank_in(MPI_COMM_WORLD) == 0 && test < 20; ++test, usleep(100))
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  sum(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  sum(child);
  MPI_Comm_free(&child);
  PMPI_Finalize();
}

void late_start_in_finalize() {
  PMPI_Init(nullptr, nullptr);
  const auto at_end = [](MPI_Comm, int, void*, void*) -> int {
    sum(MPI_COMM_WORLD);
    return MPI_SUCCESS;
  };
  for (int key : {0, 0}) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  }
  PMPI_Finalize();
}

void exchange() {
  const int rank = rank_in(MPI_COMM_WORLD);
  const std::array sent = {10 * rank, 10 * rank + 1};
  const std::array ones = {1, 1};
  const std::array<int, 2> places = {0, sizeof(int)};
  const std::array<MPI_Datatype, 2> types = {MPI_INT, MPI_INT};
  std::array received = {-1, -1};
  MPI_Alltoallw(sent.data(), ones.data(), places.data(), types.data(), received.data(), ones.data(),
                places.data(), types.data(), MPI_COMM_WORLD);
  require(received == std::array{rank, 10 + rank}, "the exchange is right");
}

// The handler takes whatever memory the library may have freed by then.
void exit_handler() {
  MPI_Init(nullptr, nullptr);
  std::atexit([] {
    std::vector<std::vector<char>> blocks;
    blocks.reserve(128);
    for (int block = 0; block < 128; ++block) blocks.emplace_back(8 + block, 'x');
    exchange();
    for (const auto& block : blocks)
      require(block == std::vector<char>(block.size(), 'x'), "the heap is untouched");
    MPI_Finalize();
  });
  exchange();
}

void first_thread_ends() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  std::thread([] {
    if (rank_in(MPI_COMM_WORLD) == 0) usleep(700'000);
    sum(MPI_COMM_WORLD);
    MPI_Finalize();
    std::exit(EXIT_SUCCESS);
  }).detach();
  pthread_exit(nullptr);
}

void send_to_waiting_rank() {
  MPI_Init(nullptr, nullptr);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in(MPI_COMM_WORLD) == 0) {
    usleep(50'000);
    MPI_Ssend(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}

// Rank 0 gets too little from rank 1, which never takes the long message that is sent to it.
void fatal_mismatch() {
  MPI_Init(nullptr, nullptr);
  const bool is_first = rank_in(MPI_COMM_WORLD) == 0;
  const std::vector<char> input(1 << 20);
  std::array<char, 8> output{};
  const std::array sent = {is_first ? 0 : 4, is_first ? 1 << 20 : 0};
  const std::array expected = {0, is_first ? 8 : 0};
  const std::array places = {0, 0};
  MPI_Alltoallv(input.data(), sent.data(), places.data(), MPI_CHAR, output.data(), expected.data(),
                places.data(), MPI_CHAR, MPI_COMM_WORLD);
  pause();
}

void sessions() {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "unusual", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  sum(comm);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
#else
  MPI_Init(nullptr, nullptr);
  std::fputs("no sessions\n", stderr);
  MPI_Finalize();
#endif
}

void version() {
  MPI_Init(nullptr, nullptr);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::fputs(text.data(), stderr);
  MPI_Finalize();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {
      {"late_start", late_start},
      {"late_start_beside_idup", late_start_beside_idup},
      {"late_start_in_finalize", late_start_in_finalize},
      {"exit_handler", exit_handler},
      {"first_thread_ends", first_thread_ends},
      {"send_to_waiting_rank", send_to_waiting_rank},
      {"fatal_mismatch", fatal_mismatch},
      {"sessions", sessions},
      {"version", version}};
  require(argc == 2 && programs.contains(argv[1]), "the argument names a program");
  programs.at(argv[1])();
}
