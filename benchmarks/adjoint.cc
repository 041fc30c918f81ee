// Measures what Adjoinable MPI costs: on passive data, in the reverse sweep and in bookkeeping.
#include <ampi/tape.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <optional>
#include <random>
#include <unordered_map>

#include "benchmarks/alternate.h"
#include "benchmarks/launch.h"
#include "benchmarks/report/sizes.h"
#include "benchmarks/report/table.h"

namespace icc::bench {
namespace {

using adjoint::Double;

constexpr double kPassiveTarget = 1.05;
constexpr double kReverseTarget = 3;
constexpr double kUntouched = -1;

struct Workload {
  std::vector<std::int64_t> passive_bytes, tape_bytes;
  std::int64_t reverse_bytes;
  std::vector<int> pending;
};

Workload choose_workload(bool quick) {
  if (quick) return {{4 * kKiB}, {4 * kKiB}, 4 * kKiB, {100}};
  return {{4 * kKiB, 32 * kKiB, 256 * kKiB, 4 * kMiB},
          {64 * kKiB, kMiB, 16 * kMiB},
          kMiB,
          {1'000, 10'000, 100'000}};
}

int doubles_in(std::int64_t bytes) { return static_cast<int>(bytes / kElementBytes); }
int next_rank(const World& world) { return (world.rank() + 1) % world.ranks(); }
int previous_rank(const World& world) { return (world.rank() + world.ranks() - 1) % world.ranks(); }

// Whole numbers, so that sums are exact. The ranks take turns to hold the largest.
double datum(const World& world, int rank, int i) { return i + (rank + i) % world.ranks(); }
ByIndex data_of(const World& world, int rank) {
  return [&world, rank](int i) { return datum(world, rank, i); };
}
ByIndex sum_of_data(const World& world) {
  return [ranks = world.ranks()](int i) { return ranks * (i + (ranks - 1) / 2.0); };
}

// Sends to the next rank, and receives from the previous one.
void shift(const World& world, void* out, void* in, int count, MPI_Datatype type) {
  std::array<AMPI_Request, 2> requests;
  AMPI_Irecv(in, count, type, previous_rank(world), 0, AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD,
             requests.data());
  AMPI_Isend(out, count, type, next_rank(world), 0, AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD,
             &requests[1]);
  AMPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

// ---- Passive data

struct PassiveCall {
  const char* name;
  Action ampi, plain;
  ByIndex expected;
};

struct PassiveData {
  explicit PassiveData(int count) : out(count), in(count) {
    const MPI_Aint bytes = count * kElementBytes;
    AMPI_Win_create(in.data(), bytes, kElementBytes, MPI_INFO_NULL, MPI_COMM_WORLD, &ampi_window);
    PMPI_Win_create(in.data(), bytes, kElementBytes, MPI_INFO_NULL, MPI_COMM_WORLD, &plain_window);
  }
  ~PassiveData() {
    AMPI_Win_free(&ampi_window);
    PMPI_Win_free(&plain_window);
  }
  PassiveData(const PassiveData&) = delete;
  PassiveData& operator=(const PassiveData&) = delete;

  std::vector<double> out, in;
  AMPI_Win ampi_window{};
  MPI_Win plain_window = MPI_WIN_NULL;
};

std::vector<PassiveCall> passive_calls(const World& world, PassiveData& data) {
  double* out = data.out.data();
  double* in = data.in.data();
  const int count = static_cast<int>(data.in.size());
  const int block = count / world.ranks();
  const int partner = (world.rank() ^ 1) < world.ranks() ? world.rank() ^ 1 : MPI_PROC_NULL;
  const bool serves = world.rank() % 2 == 0;
  const int next = next_rank(world);
  const int previous = previous_rank(world);
  double* shared = world.leads() ? out : in;
  const ByIndex untouched = [](int /*i*/) { return kUntouched; };
  MPI_Comm all = MPI_COMM_WORLD;
  return {{"ping-pong",
           [=] {
             if (serves) AMPI_Send(out, count, MPI_DOUBLE, partner, 0, AMPI_TO_RECV, all);
             AMPI_Recv(in, count, MPI_DOUBLE, partner, 0, AMPI_FROM_SEND, all, MPI_STATUS_IGNORE);
             if (!serves) AMPI_Send(out, count, MPI_DOUBLE, partner, 0, AMPI_TO_RECV, all);
           },
           [=] {
             if (serves) PMPI_Send(out, count, MPI_DOUBLE, partner, 0, all);
             PMPI_Recv(in, count, MPI_DOUBLE, partner, 0, all, MPI_STATUS_IGNORE);
             if (!serves) PMPI_Send(out, count, MPI_DOUBLE, partner, 0, all);
           },
           partner == MPI_PROC_NULL ? untouched : data_of(world, partner)},
          {"exchange", [=, &world] { shift(world, out, in, count, MPI_DOUBLE); },
           [=] {
             std::array<MPI_Request, 2> requests{};
             std::array<MPI_Status, 2> statuses{};
             PMPI_Irecv(in, count, MPI_DOUBLE, previous, 0, all, requests.data());
             PMPI_Isend(out, count, MPI_DOUBLE, next, 0, all, &requests[1]);
             PMPI_Waitall(2, requests.data(), statuses.data());
           },
           data_of(world, previous)},
          {"allreduce", [=] { AMPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, all); },
           [=] { PMPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, all); }, sum_of_data(world)},
          {"bcast", [=] { AMPI_Bcast(shared, count, MPI_DOUBLE, 0, all); },
           [=] { PMPI_Bcast(shared, count, MPI_DOUBLE, 0, all); },
           world.leads() ? untouched : data_of(world, 0)},
          {"allgather", [=] { AMPI_Allgather(out, block, MPI_DOUBLE, in, block, MPI_DOUBLE, all); },
           [=] { PMPI_Allgather(out, block, MPI_DOUBLE, in, block, MPI_DOUBLE, all); },
           [=, &world](int i) {
             return i < block * world.ranks() ? datum(world, i / block, i % block) : kUntouched;
           }},
          {"put and fences",
           [=, &data] {
             AMPI_Win_fence(0, data.ampi_window);
             AMPI_Put(out, count, MPI_DOUBLE, next, 0, count, MPI_DOUBLE, data.ampi_window);
             AMPI_Win_fence(0, data.ampi_window);
           },
           [=, &data] {
             PMPI_Win_fence(0, data.plain_window);
             PMPI_Put(out, count, MPI_DOUBLE, next, 0, count, MPI_DOUBLE, data.plain_window);
             PMPI_Win_fence(0, data.plain_window);
           },
           data_of(world, previous)}};
}

void time_passive_calls(const World& world, std::int64_t bytes) {
  const int count = doubles_in(bytes);
  PassiveData data(count);
  std::vector<double> own(count);
  for (int i = 0; i < count; ++i) own[i] = datum(world, world.rank(), i);
  const Action refill = [&] { std::ranges::copy(own, data.out.begin()); };
  const ByIndex received = [&](int i) { return data.in[i]; };
  for (const PassiveCall& call : passive_calls(world, data)) {
    const auto check = [&](const std::string& side, const Action& run) {
      refill();
      std::ranges::fill(data.in, kUntouched);
      run();
      world.require_equal(side + call.name, count, received, call.expected);
    };
    check("the plain ", call.plain);
    check("the passive ", call.ampi);
    const Result result =
        alternate(world, cell_named(call.name, bytes), turn_of(world, refill, call.ampi),
                  turn_of(world, refill, call.plain));
    check("the passive ", call.ampi);
    if (world.leads()) print_ratio_row(result, kPassiveTarget);
  }
}

// ---- Active data

struct ActiveCall {
  const char* name;
  std::function<void(Double* x, Double* y, int count)> run;
  ByIndex value;    // Of y.
  ByIndex adjoint;  // Of x, when that of y is the rank's data.
};

std::vector<ActiveCall> active_calls(const World& world) {
  const auto allreduce = [](MPI_Op op) {
    return [op](Double* x, Double* y, int count) {
      AMPI_Allreduce(x, y, count, AMPI_ADOUBLE, op, MPI_COMM_WORLD);
    };
  };
  const ByIndex sum = sum_of_data(world);
  const ByIndex largest = [&world](int i) { return i + world.ranks() - 1; };
  return {{"allreduce, sum", allreduce(MPI_SUM), sum, sum},
          {"allreduce, max", allreduce(MPI_MAX), largest,
           [=, &world](int i) { return datum(world, world.rank(), i) == largest(i) ? sum(i) : 0; }},
          {"halo exchange",
           [&world](Double* x, Double* y, int count) { shift(world, x, y, count, AMPI_ADOUBLE); },
           data_of(world, previous_rank(world)), data_of(world, next_rank(world))}};
}

// The life of a tape that holds one call, in steps that can be measured apart.
class Recording {
 public:
  Recording(const World& world, const ActiveCall& call, int count)
      : world_(world), call_(call), count_(count), x_(count), y_(count) {}

  void start() {
    tape_.emplace();
    for (int i = 0; i < count_; ++i) {
      x_[i] = datum(world_, world_.rank(), i);
      y_[i] = kUntouched;
      tape_->input(x_[i]);
    }
  }
  void forward() { call_.run(x_.data(), y_.data(), count_); }
  void seed() {
    for (int i = 0; i < count_; ++i) tape().adjoint(y_[i]) = datum(world_, world_.rank(), i);
  }
  void sweep_and_check() {
    seed();
    tape().reverse();
    const ByIndex value = [&](int i) { return y_[i].value(); };
    const ByIndex adjoint = [&](int i) { return tape().adjoint(x_[i]); };
    world_.require_equal(std::string("the value of ") + call_.name, count_, value, call_.value);
    world_.require_equal(std::string("the adjoint of ") + call_.name, count_, adjoint,
                         call_.adjoint);
  }
  void free_tape() { tape_.reset(); }

  void check() {
    start();
    forward();
    sweep_and_check();
  }
  Turn forward_turn() {
    return turn_of(
        world_, [this] { start(); }, [this] { forward(); });
  }
  Turn reverse_turn() {
    const Action record = [this] {
      start();
      forward();
      seed();
    };
    return turn_of(world_, record, [this] { tape().reverse(); });
  }

 private:
  adjoint::Tape& tape() { return tape_.value(); }

  const World& world_;
  const ActiveCall& call_;
  int count_;
  std::vector<Double> x_, y_;
  std::optional<adjoint::Tape> tape_;
};

void time_reverse_sweep(const World& world, const ActiveCall& call, std::int64_t bytes) {
  Recording recording(world, call, doubles_in(bytes));
  recording.check();
  const Result result = alternate(world, cell_named(call.name, bytes), recording.reverse_turn(),
                                  recording.forward_turn());
  recording.check();
  if (world.leads()) print_ratio_row(result, kReverseTarget);
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void weigh_tape(const World& world, const ActiveCall& call, std::int64_t bytes) {
  const int count = doubles_in(bytes);
  Recording recording(world, call, count);
  recording.forward();  // Unrecorded, so that what MPI and iCC keep is in the baseline.
  const double baseline = heap_bytes();
  recording.start();
  recording.forward();
  const double recorded = World::largest(heap_bytes() - baseline);
  recording.sweep_and_check();
  const double swept = World::largest(heap_bytes() - baseline);
  recording.free_tape();
  const double left = World::largest(heap_bytes() - baseline);
  if (!world.leads()) return;
  std::printf("%-20s %8s %12.1f %12.1f %12.0f\n", call.name, format_size(bytes).c_str(),
              recorded / count, swept / count, left);
}

// ---- Pending requests

// Posts a receive and a send for each element before it waits for any.
template <typename Request, typename Receive, typename Send, typename Wait>
void post_then_wait(std::vector<Request>& requests, Receive receive, Send send, Wait wait) {
  const std::size_t count = requests.size() / 2;
  for (std::size_t i = 0; i < count; ++i) receive(i, &requests[i]);
  for (std::size_t i = 0; i < count; ++i) send(i, &requests[count + i]);
  for (Request& request : requests) wait(&request, MPI_STATUS_IGNORE);
}

using Seconds = std::vector<double>;

void do_nothing() {}

// Of plain MPI, the recorded calls and their sweep.
Seconds time_the_requests(const World& world, int pending) {
  const int count = pending / 2;
  const int next = next_rank(world);
  const int previous = previous_rank(world);
  MPI_Comm all = MPI_COMM_WORLD;

  std::vector<double> out(count);
  std::vector<double> in(count, kUntouched);
  for (int i = 0; i < count; ++i) out[i] = datum(world, world.rank(), i);
  std::vector<MPI_Request> handles(pending);
  const Action plain = [&] {
    post_then_wait(
        handles,
        [&](auto i, auto* handle) { PMPI_Irecv(&in[i], 1, MPI_DOUBLE, previous, 0, all, handle); },
        [&](auto i, auto* handle) { PMPI_Isend(&out[i], 1, MPI_DOUBLE, next, 0, all, handle); },
        PMPI_Wait);
  };
  std::vector<AMPI_Request> requests(pending);
  const auto active = [&](Double* x, Double* y, int /*count*/) {
    post_then_wait(
        requests,
        [&](auto i, auto* request) {
          AMPI_Irecv(y + i, 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_ISEND_WAIT, all, request);
        },
        [&](auto i, auto* request) {
          AMPI_Isend(x + i, 1, AMPI_ADOUBLE, next, 0, AMPI_TO_IRECV_WAIT, all, request);
        },
        AMPI_Wait);
  };
  const ActiveCall call{"pending requests", active, data_of(world, previous), data_of(world, next)};
  Recording recording(world, call, count);

  plain();
  recording.check();
  const Turn baseline = turn_of(world, do_nothing, plain);
  const Result calls = alternate(world, cell_named("calls", 0), recording.forward_turn(), baseline);
  const Result sweep = alternate(world, cell_named("sweep", 0), recording.reverse_turn(), baseline);
  const ByIndex received = [&](int i) { return in[i]; };
  world.require_equal("a plain pending receive", count, received, call.value);
  return {calls.host_seconds, calls.icc_seconds, sweep.icc_seconds};
}

// A handle is an integer in some hosts and a pointer in others. The store only compares them.
MPI_Request made_up_handle(std::intptr_t i) { return (MPI_Request)(i + 1); }  // NOLINT

// Of a bare hash table, which shows what the caches alone do, and of the BK_ store.
Seconds time_the_store(const World& world, int pending) {
  std::vector<int> order(pending);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::minstd_rand(pending));
  std::vector<int> tags(pending);
  AMPI_Request_S request{};
  const Action store = [&] {
    for (request.tag = 0; request.tag < pending; ++request.tag) {
      request.plainRequest = made_up_handle(request.tag);
      BK_AMPI_put_AMPI_Request(&request);
    }
    for (const int i : order) {
      MPI_Request key = made_up_handle(i);
      BK_AMPI_get_AMPI_Request(&key, &request, 0);
      tags[i] = request.tag;
    }
  };
  std::unordered_map<int, AMPI_Request_S> table;
  const Action bare = [&] {
    for (int i = 0; i < pending; ++i) table.emplace(i, request);
    for (const int i : order) request = table.extract(i).mapped();
  };
  bare();
  store();
  const ByIndex found = [&](int i) { return tags[i]; };
  world.require_equal("the store", pending, found, [](int i) { return i; });
  const Result result = alternate(world, cell_named("store", 0), turn_of(world, do_nothing, store),
                                  turn_of(world, do_nothing, bare));
  return {result.host_seconds, result.icc_seconds};
}

void tabulate_growth(const World& world, const std::vector<int>& counts,
                     const std::vector<const char*>& names, Seconds (*time)(const World&, int)) {
  std::vector<Seconds> rows;
  rows.reserve(counts.size());
  for (const int pending : counts) rows.push_back(time(world, pending));
  if (!world.leads()) return;
  std::printf("\nNanoseconds a request (target: constant)\n%-12s", "pending");
  for (const int pending : counts) std::printf(" %10d", pending);
  std::printf(" %14s\n", "last / first");
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto each = [&](std::size_t i) { return 1e9 * rows[i][k] / counts[i]; };
    std::printf("%-12s", names[k]);
    for (std::size_t i = 0; i < rows.size(); ++i) std::printf(" %10.0f", each(i));
    std::printf(" %13.2fx\n", each(rows.size() - 1) / each(0));
  }
}

void measure_adjoint(const Options& options, const World& world) {
  const Workload workload = choose_workload(options.quick);
  AMPI_Init_NT(nullptr, nullptr);  // The launcher's MPI_Finalize stops it.

  // Memory comes first, or what earlier tapes had left behind would be in its baseline.
  if (world.leads()) {
    print_setup(world.describe());
    std::printf(
        "\nHeap bytes an element, and in all once the tape is freed (target: constant, 0)\n");
    std::printf("%-20s %8s %12s %12s %12s\n", "call", "size", "recorded", "swept", "left in all");
  }
  for (const ActiveCall& call : active_calls(world)) {
    for (const std::int64_t bytes : workload.tape_bytes) weigh_tape(world, call, bytes);
  }

  if (world.leads()) print_ratio_heading("Passive data", kPassiveTarget, {"call", "plain", "AMPI"});
  for (const std::int64_t bytes : workload.passive_bytes) time_passive_calls(world, bytes);

  if (world.leads()) {
    print_ratio_heading("Reverse sweep", kReverseTarget, {"call", "record", "sweep"});
  }
  for (const ActiveCall& call : active_calls(world)) {
    time_reverse_sweep(world, call, workload.reverse_bytes);
  }

  tabulate_growth(world, workload.pending, {"plain MPI", "recorded", "sweep"}, time_the_requests);
  // Last, because freeing in shuffled order leaves a heap that slows whatever follows.
  tabulate_growth(world, workload.pending, {"hash table", "BK_ store"}, time_the_store);
  if (world.leads()) std::puts("\nEvery result was checked and is correct.");
}

}  // namespace
}  // namespace icc::bench

int main(int argc, char** argv) {
  return icc::bench::run_on_ranks(
      {.name = "adjoint",
       .description = "Measures what Adjoinable MPI costs, and checks its results.",
       .chooses_cells = false,
       .has_short_run = true},
      icc::bench::measure_adjoint, argc, argv);
}
