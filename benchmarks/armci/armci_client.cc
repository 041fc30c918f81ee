// Times ARMCI's calls and checks their data. armci.py runs it over each of the two GMRs.
//
//   armci_client transfers|lookups|overrun [--quick]
//
// Rank 0 prints a line a cell, with tabs between the table, the call, the size, and the seconds a
// call or the reason for having none.
#include <mpi.h>
extern "C" {
#include <armci.h>

// ARMCI installs no header for this.
struct gmr_s* gmr_lookup(void* ptr, int proc);
}

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tools/harness/sizes.h"
#include "tools/harness/timing.h"

namespace {

using namespace icc::bench;

constexpr int kDoubleBytes = sizeof(double);

struct Run {
  int rank = 0;
  int ranks = 0;
  bool quick = false;

  // Each even rank works on the memory of the next. A last even rank has no partner.
  int partner() const { return rank ^ 1; }
  bool is_origin() const { return rank % 2 == 0 && partner() < ranks; }
  bool is_target() const { return rank % 2 == 1; }
};

void require(bool holds, const std::string& message) {
  if (holds) return;
  std::fprintf(stderr, "armci_client: %s\n", message.c_str());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// Collective. Each rank has a slice of the same size.
template <typename T>
class Allocation {
 public:
  Allocation(const Run& run, int count) : rank_(run.rank), bases_(run.ranks) {
    ARMCI_Malloc(bases_.data(), count * static_cast<armci_size_t>(sizeof(T)));
  }
  ~Allocation() { ARMCI_Free(own()); }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  T* on(int rank) const { return static_cast<T*>(bases_[rank]); }
  T* own() const { return on(rank_); }

 private:
  int rank_;
  std::vector<void*> bases_;
};

// ---- Timing

struct Timing {
  double seconds = 0;  // A call.
  long calls = 0;      // In all, with the trials.
};

template <typename Call>
Timing time_calls(const Run& run, Call call) {
  const double batch_seconds = run.quick ? 0 : 2e-3;
  long calls = 0;
  const auto run_batch = [&](int length) {
    calls += length;
    return time_batch(length, call);
  };
  const int length = calls_to_fill(batch_seconds, 1, run_batch);
  std::vector<double> batches(run.quick ? 1 : 5);
  for (double& seconds : batches) seconds = run_batch(length);
  return {median(batches) / length, calls};
}

// Gives the slowest origin's time, and the calls of the rank's own pair. Targets wait inside MPI,
// so a GMR that needs their help gets it at once.
template <typename Call>
Timing time_origins(const Run& run, Call call) {
  ARMCI_Barrier();
  const Timing own = run.is_origin() ? time_calls(run, call) : Timing{};
  ARMCI_Barrier();
  Timing timing = own;
  MPI_Allreduce(&own.seconds, &timing.seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (run.is_origin()) MPI_Send(&own.calls, 1, MPI_LONG, run.partner(), 0, MPI_COMM_WORLD);
  if (run.is_target()) {
    MPI_Recv(&timing.calls, 1, MPI_LONG, run.partner(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return timing;
}

void print_cell(const Run& run, const char* table, const char* call, const std::string& size,
                double seconds) {
  if (run.rank == 0) std::printf("%s\t%s\t%s\t%.6e\n", table, call, size.c_str(), seconds);
}

// ---- Transfers

enum class Transfer { kPut, kGet, kAccumulate };

// Rows of doubles, each followed by a gap as long, which no transfer may touch.
struct Patch {
  int rows;
  int row_bytes;

  bool strided() const { return rows > 1; }
  int doubles() const { return 2 * rows * row_bytes / kDoubleBytes; }
  bool covers(int i) const { return i * kDoubleBytes / row_bytes % 2 == 0; }
  std::string describe() const {
    return (strided() ? std::to_string(rows) + " x " : "") + format_size(row_bytes);
  }
};

const char* name_of(Transfer transfer, Patch patch) {
  if (transfer == Transfer::kPut) return patch.strided() ? "ARMCI_PutS" : "ARMCI_Put";
  if (transfer == Transfer::kGet) return patch.strided() ? "ARMCI_GetS" : "ARMCI_Get";
  return patch.strided() ? "ARMCI_AccS" : "ARMCI_Acc";
}

// Complete at both ends on return.
void move_data(Transfer transfer, Patch patch, double* local, double* remote, int target) {
  double scale = 1;
  int stride = 2 * patch.row_bytes;
  std::array counts{patch.row_bytes, patch.rows};
  if (transfer == Transfer::kGet) {
    patch.strided() ? ARMCI_GetS(remote, &stride, local, &stride, counts.data(), 1, target)
                    : ARMCI_Get(remote, local, patch.row_bytes, target);
    return;
  }
  if (transfer == Transfer::kPut) {
    patch.strided() ? ARMCI_PutS(local, &stride, remote, &stride, counts.data(), 1, target)
                    : ARMCI_Put(local, remote, patch.row_bytes, target);
  } else if (patch.strided()) {
    ARMCI_AccS(ARMCI_ACC_DBL, &scale, local, &stride, remote, &stride, counts.data(), 1, target);
  } else {
    ARMCI_Acc(ARMCI_ACC_DBL, &scale, local, remote, patch.row_bytes, target);
  }
  ARMCI_Fence(target);
}

// Whole numbers, so that sums are exact.
double local_datum(int i) { return i + 1; }
double remote_datum(int i) { return -0x1p40 + 3.0 * i; }

double expected_locally(Transfer transfer, Patch patch, int i) {
  return transfer == Transfer::kGet && patch.covers(i) ? remote_datum(i) : local_datum(i);
}

double expected_remotely(Transfer transfer, Patch patch, long calls, int i) {
  if (transfer == Transfer::kGet || !patch.covers(i)) return remote_datum(i);
  if (transfer == Transfer::kPut) return local_datum(i);
  return remote_datum(i) + static_cast<double>(calls) * local_datum(i);
}

void time_transfer(const Run& run, const Allocation<double>& memory, Transfer transfer,
                   Patch patch) {
  std::vector<double> local(patch.doubles());
  double* slice = memory.own();
  ARMCI_Access_begin(slice);
  for (int i = 0; i < patch.doubles(); ++i) {
    local[i] = local_datum(i);
    slice[i] = remote_datum(i);
  }
  ARMCI_Access_end(slice);

  const Timing timing = time_origins(run, [&] {
    move_data(transfer, patch, local.data(), memory.on(run.partner()), run.partner());
  });

  bool correct = true;
  ARMCI_Access_begin(slice);
  for (int i = 0; correct && i < patch.doubles(); ++i) {
    if (run.is_origin()) correct = local[i] == expected_locally(transfer, patch, i);
    if (run.is_target()) correct = slice[i] == expected_remotely(transfer, patch, timing.calls, i);
  }
  ARMCI_Access_end(slice);
  const char* name = name_of(transfer, patch);
  require(correct, std::string(name) + " of " + patch.describe() + " left wrong data");
  print_cell(run, patch.strided() ? "other" : "contiguous", name, patch.describe(), timing.seconds);
}

void time_patches(const Run& run, const std::vector<Patch>& patches_by_size) {
  const Allocation<double> memory(run, patches_by_size.back().doubles());
  for (const Transfer transfer : {Transfer::kPut, Transfer::kGet, Transfer::kAccumulate}) {
    for (const Patch patch : patches_by_size) time_transfer(run, memory, transfer, patch);
  }
}

void time_counter(const Run& run) {
  // MPICH 4.0 misplaces transfers to a window whose slices are not multiples of 16 bytes.
  const Allocation<long> counter(run, 2);
  ARMCI_Access_begin(counter.own());
  *counter.own() = 0;
  ARMCI_Access_end(counter.own());
  long expected = 0;
  bool correct = true;
  const Timing timing = time_origins(run, [&] {
    long fetched = -1;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &fetched, counter.on(run.partner()), 1, run.partner());
    correct = correct && fetched == expected++;
  });
  ARMCI_Access_begin(counter.own());
  if (run.is_target()) correct = *counter.own() == timing.calls;
  ARMCI_Access_end(counter.own());
  require(correct, "ARMCI_Rmw miscounted");
  print_cell(run, "other", "ARMCI_Rmw", "8 B", timing.seconds);
}

void time_transfers(const Run& run) {
  require(run.ranks > 1, "transfers need at least 2 ranks");
  std::vector<Patch> contiguous;
  for (const int bytes : {8, 64, 512, 4 << 10, 32 << 10, 256 << 10, 1 << 20, 4 << 20}) {
    contiguous.push_back({1, bytes});
  }
  std::vector<Patch> strided{{64, 64}, {1024, 8}, {256, 1024}};
  if (run.quick) {
    contiguous.resize(1);
    strided.resize(1);
  }
  time_patches(run, contiguous);
  time_patches(run, strided);
  time_counter(run);
}

// ---- Lookups

// Each window takes a communicator. To run out inside ARMCI would be fatal, but here it is not.
int spare_communicators(int wanted) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  std::vector<MPI_Comm> made(wanted);
  int count = 0;
  while (count < wanted && MPI_Comm_dup(MPI_COMM_SELF, &made[count]) == MPI_SUCCESS) ++count;
  for (int i = 0; i < count; ++i) MPI_Comm_free(&made[i]);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  return count;
}

constexpr int kRegionBytes = 4096;

double time_lookup(const Run& run, const std::vector<void*>& bases) {
  std::vector<gmr_s*> regions(bases.size());
  for (std::size_t i = 0; i < bases.size(); ++i) regions[i] = gmr_lookup(bases[i], 0);
  std::vector<gmr_s*> sorted = regions;
  sorted.push_back(nullptr);
  std::sort(sorted.begin(), sorted.end());
  require(std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end(),
          "gmr_lookup missed a region, or took two for one");

  // Too many for a branch predictor to learn.
  constexpr std::size_t kQueries = 1 << 16;
  struct Query {
    void* address;
    gmr_s* region;
  };
  std::vector<Query> queries(kQueries);
  std::array<unsigned short, 3> seed{1, 2, 3};
  for (Query& query : queries) {
    const std::size_t i = nrand48(seed.data()) % bases.size();
    query = {static_cast<char*>(bases[i]) + nrand48(seed.data()) % kRegionBytes, regions[i]};
  }
  std::size_t next = 0;
  long wrong = 0;
  const Timing timing = time_calls(run, [&] {
    const Query& query = queries[next++ % kQueries];
    if (gmr_lookup(query.address, 0) != query.region) ++wrong;
  });
  require(wrong == 0, "gmr_lookup found the wrong region");
  return timing.seconds;
}

void time_lookups(const Run& run) {
  require(run.ranks == 1, "lookups run on 1 rank");
  constexpr int kReserve = 16;  // For what the GMR and MPI take besides.
  std::vector<int> counts{10, 100, 1'000, 10'000};
  if (run.quick) counts.resize(1);
  const int spare = spare_communicators(counts.back() + kReserve);
  std::vector<void*> bases;
  for (const int count : counts) {
    const std::string size = std::to_string(count) + " regions";
    if (count + kReserve > spare) {
      std::printf("lookup\tgmr_lookup\t%s\tskipped: the host has only %d communicators to spare\n",
                  size.c_str(), spare);
      continue;
    }
    while (static_cast<int>(bases.size()) < count) {
      ARMCI_Malloc(&bases.emplace_back(), kRegionBytes);
    }
    print_cell(run, "lookup", "gmr_lookup", size, time_lookup(run, bases));
  }
  for (void* base : bases) ARMCI_Free(base);
}

// Either GMR refuses this and ends the program, in words that show which it is.
void overrun_slice(const Run& run) {
  const Allocation<double> memory(run, 2);
  std::array<double, 3> local{};
  move_data(Transfer::kAccumulate, {1, sizeof local}, local.data(), memory.own(), run.rank);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ARMCI_Init();
  Run run;
  MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
  run.quick = argc > 2 && std::string(argv[2]) == "--quick";
  const std::string job = argc > 1 ? argv[1] : "";
  if (job == "transfers") {
    time_transfers(run);
  } else if (job == "lookups") {
    time_lookups(run);
  } else {
    require(job == "overrun", "name a job: transfers, lookups or overrun");
    overrun_slice(run);
  }
  ARMCI_Finalize();
  MPI_Finalize();
}
