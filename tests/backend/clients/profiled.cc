// Programs to be profiled, for three ranks. The argument picks one.
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_PERSISTENT
#endif

namespace {

constexpr int kRanks = 3;
using Ints = std::vector<int>;
using PerRank = std::array<int, kRanks>;

int rank = 0;
std::atomic<int> host_allreduces = 0;
int host_delay_us = 0;

void require(bool holds, const std::string& claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s\n", claim.c_str());
  std::_Exit(EXIT_FAILURE);
}

void say(const std::string& line) {
  const std::string text = line + "\n";
  require(write(STDOUT_FILENO, text.data(), text.size()) > 0, "the output is open");
}

// The program's own count.
void made(const std::string& name, int ints) {
  say("made " + name + " " + std::to_string(ints * sizeof(int)));
}

// Makes a collective in each of its forms, whose results must agree.
class Forms {
 public:
  Forms() { std::iota(send.begin(), send.end(), 1000 * rank); }

  template <typename Blocking, typename Nonblocking, typename Persistent, typename... Arguments>
  void make(const std::string& name, int ints, Blocking blocking, Nonblocking nonblocking,
            [[maybe_unused]] Persistent persistent, Arguments... arguments) {
    std::ranges::fill(receive, rank);
    blocking(arguments...);
    made(name == "alltoallw" ? "alltoallv" : name, ints);
    const Ints expected = receive;
    MPI_Request request = MPI_REQUEST_NULL;
    const auto run = [&](const std::string& form, auto start) {
      std::ranges::fill(receive, rank);
      start();
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      made(form, ints);
      require(receive == expected || (name == "exscan" && rank == 0), form + " is right");
    };
    run("i" + name, [&] { nonblocking(arguments..., &request); });
#ifdef HAS_PERSISTENT
    if (name == "gather" || name == "scatter") return;  // MPICH 4.0 itself fails in these.
    persistent(arguments..., MPI_INFO_NULL, &request);
    made(name + "_init", ints);
    run(name + "_start", [&] { MPI_Start(&request); });
    run(name + "_start", [&] { MPI_Startall(1, &request); });
    MPI_Request_free(&request);
#endif
    // This may get the same handle, and is no collective.
    MPI_Send_init(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Start(&request);
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }

  Ints send = Ints(64);
  Ints receive = Ints(64);
};

#ifdef HAS_PERSISTENT
#define PERSISTENT(Name) MPI_##Name##_init
#else
#define PERSISTENT(Name) nullptr
#endif
#define MAKE(Name, name, ints, ...) \
  forms.make(#name, ints, MPI_##Name, MPI_I##name, PERSISTENT(Name), __VA_ARGS__)

void every_form() {
  Forms forms;
  const int* const in = forms.send.data();
  int* const out = forms.receive.data();
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Datatype type = MPI_INT;
  const PerRank counts = {1, 2, 9};
  const PerRank places = {0, 12, 24};
  const PerRank offsets = {0, 48, 96};
  const int own = counts[rank];
  const PerRank owns = {own, own, own};
  const std::array<MPI_Datatype, kRanks> types = {type, type, type};
  const bool is_root = rank == 1;
  MPI_Datatype root_type = is_root ? type : MPI_DATATYPE_NULL;
  const int* const root_counts = is_root ? counts.data() : nullptr;

  MAKE(Barrier, barrier, 0, world);
  for (const int count : {0, 1, 63, 64}) MAKE(Bcast, bcast, count, out, count, type, 1, world);
  MAKE(Reduce, reduce, 3, in, out, 3, type, MPI_SUM, 1, world);
  MAKE(Allreduce, allreduce, 5, in, out, 5, type, MPI_SUM, world);
  MPI_Allreduce(in, out, 7, type, MPI_SUM, MPI_COMM_SELF);
  made("allreduce", 7);
  require(std::equal(in, in + 7, out), "the copy is right");
  MAKE(Scan, scan, 2, in, out, 2, type, MPI_SUM, world);
  MAKE(Exscan, exscan, 4, in, out, 4, type, MPI_SUM, world);
  MAKE(Gather, gather, 6, in, 2, type, out, 2, root_type, 1, world);
  MAKE(Scatter, scatter, 9, in, 3, root_type, out, 3, type, 1, world);
  MAKE(Gatherv, gatherv, is_root ? 12 : own, in, own, type, out, root_counts, places.data(),
       root_type, 1, world);
  MAKE(Scatterv, scatterv, is_root ? 12 : own, in, root_counts, places.data(), root_type, out, own,
       type, 1, world);
  MAKE(Allgather, allgather, 15, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, 5, type, world);
  MAKE(Allgatherv, allgatherv, 12, in, own, type, out, counts.data(), places.data(), type, world);
  MAKE(Reduce_scatter_block, reduce_scatter_block, 21, in, out, 7, type, MPI_SUM, world);
  MAKE(Reduce_scatter, reduce_scatter, 12, in, out, counts.data(), type, MPI_SUM, world);
  MAKE(Alltoall, alltoall, 18, in, 6, type, out, 6, type, world);
  MAKE(Alltoallv, alltoallv, 3 * own, in, counts.data(), places.data(), type, out, owns.data(),
       places.data(), type, world);
  MAKE(Alltoallw, alltoallw, 3 * own, in, counts.data(), offsets.data(), types.data(), out,
       owns.data(), offsets.data(), types.data(), world);

  MPI_Comm ring = MPI_COMM_NULL;
  const int wraps = 1;
  const std::array<MPI_Aint, 2> wide = {0, 48};
  const std::array threes = {3, 3};
  MPI_Cart_create(world, 1, &kRanks, &wraps, 0, &ring);
  MAKE(Neighbor_allgather, neighbor_allgather, 8, in, 4, type, out, 4, type, ring);
  MAKE(Neighbor_allgatherv, neighbor_allgatherv, 6, in, 3, type, out, threes.data(), places.data(),
       type, ring);
  MAKE(Neighbor_alltoall, neighbor_alltoall, 10, in, 5, type, out, 5, type, ring);
  MAKE(Neighbor_alltoallv, neighbor_alltoallv, 6, in, threes.data(), places.data(), type, out,
       threes.data(), places.data(), type, ring);
  MAKE(Neighbor_alltoallw, neighbor_alltoallw, 6, in, threes.data(), wide.data(), types.data(), out,
       threes.data(), wide.data(), types.data(), ring);
  MPI_Comm_free(&ring);

#if MPI_VERSION >= 4
  forms.make("allreduce", 9, MPI_Allreduce_c, MPI_Iallreduce_c, MPI_Allreduce_init_c, in, out, 9,
             type, MPI_SUM, world);
#endif
}

// Ranks 0 and 1 are one group. In a rooted call, rank 1 has no part.
void between_groups() {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm both = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &group);
  MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &both);
  const int root = PerRank{MPI_ROOT, MPI_PROC_NULL, 0}[rank];
  const Ints in(5000, rank + 1);
  Ints out(10'000);
  MPI_Gather(in.data(), 5000, MPI_INT, out.data(), 5000, MPI_INT, root, both);
  made("gather", rank == 1 ? 0 : 5000);
  require(out[4999] == (rank == 0 ? 3 : 0), "the gather is right");
  MPI_Allgather(in.data(), rank < 2 ? 2 : 0, MPI_INT, out.data(), rank < 2 ? 0 : 2, MPI_INT, both);
  made("allgather", rank < 2 ? 0 : 4);
  require(rank < 2 || out[3] == 2, "the allgather is right");
  MPI_Comm_free(&both);
  MPI_Comm_free(&group);
}

// Rank 2 is a second late for each call. Only the root of the short bcast need not wait for it.
void late_rank() {
  Ints values(1 << 18);
  const auto arrive = [] {
    PMPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) sleep(1);
  };
  MPI_Comm copy = MPI_COMM_NULL;
  PMPI_Comm_dup(MPI_COMM_WORLD, &copy);  // So that iCC meets it first in the call.
  arrive();
  MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, MPI_INT, MPI_SUM, copy);
  arrive();
  MPI_Scatter(values.data(), 1 << 16, MPI_INT, rank == 0 ? MPI_IN_PLACE : values.data(), 1 << 16,
              MPI_INT, 0, copy);
  arrive();
  MPI_Bcast(values.data(), 1, MPI_INT, 0, copy);
  MPI_Comm_free(&copy);
}

// A letter for each call: whether the host made it.
char sum_on(MPI_Comm comm, int term) {
  const int before = host_allreduces;
  std::array values = {term + rank, term - rank};
  MPI_Allreduce(MPI_IN_PLACE, values.data(), 2, MPI_INT, MPI_SUM, comm);
  require(values == std::array{3 * term + 3, 3 * term - 3}, "the sum is right");
  return host_allreduces > before ? 'h' : 'i';
}

void slow_host() {
  host_delay_us = 50'000;
  std::string turns;
  for (int call = 0; call < 60; ++call) turns += sum_on(MPI_COMM_WORLD, call);
  say("turns " + turns);
}

void one_call_each() {
  std::string turns;
  for (int call = 0; call < 60; ++call) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    turns += sum_on(copy, call);
    MPI_Comm_free(&copy);
  }
  say("turns " + turns);
}

// Each thread has a communicator, and rank 1 describes its data by another type.
void threads() {
  std::array<MPI_Comm, 2> comms{};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  const auto work = [pair](MPI_Comm comm) {
    for (const int count : {0, 2, 2048, 2050, 2, 2, 2, 2}) {
      sum_on(comm, count);
      made("allreduce", 2);
      Ints values(count, rank);
      MPI_Bcast(values.data(), rank == 1 ? count / 2 : count, rank == 1 ? pair : MPI_INT, 2, comm);
      made("bcast", count);
      require(values == Ints(count, 2), "the bcast is right");
    }
  };
  std::thread other(work, comms[1]);
  work(comms[0]);
  other.join();
  MPI_Type_free(&pair);
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

void abort_alone() {
  sum_on(MPI_COMM_WORLD, 1);
  if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 3);
}

}  // namespace

// The drop-in reaches the host through this.
extern "C" [[gnu::visibility("default")]] int PMPI_Allreduce(const void* sendbuf, void* recvbuf,
                                                             int count, MPI_Datatype datatype,
                                                             MPI_Op op, MPI_Comm comm) {
  static const auto kHost =
      reinterpret_cast<decltype(&PMPI_Allreduce)>(dlsym(RTLD_NEXT, "PMPI_Allreduce"));
  if (datatype == MPI_INT && count == 2) {
    ++host_allreduces;
    usleep(host_delay_us);
  }
  return kHost(sendbuf, recvbuf, count, datatype, op, comm);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {
      {"every_form", every_form},       {"between_groups", between_groups},
      {"late_rank", late_rank},         {"slow_host", slow_host},
      {"one_call_each", one_call_each}, {"threads", threads},
      {"abort_alone", abort_alone},     {"barrier", [] { MPI_Barrier(MPI_COMM_WORLD); }}};
  require(argc == 2 && programs.contains(argv[1]), "the argument names a program");
  const auto program = programs.at(argv[1]);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, program == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  require(chdir("/") == 0, "the directory changes");
  program();
  MPI_Finalize();
}
