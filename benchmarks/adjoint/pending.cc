#include "benchmarks/adjoint/pending.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <unordered_map>

#include "benchmarks/adjoint/recording.h"
#include "tools/harness/alternate.h"

namespace icc::bench {
namespace {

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
Seconds time_the_requests(const MpiJob& job, int pending) {
  const int count = pending / 2;
  const int next = next_rank(job);
  const int previous = previous_rank(job);
  MPI_Comm all = MPI_COMM_WORLD;

  std::vector<double> out(count);
  std::vector<double> in(count, kUntouched);
  for (int i = 0; i < count; ++i) out[i] = datum(job, job.rank(), i);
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
  const ActiveCall call{"pending requests", active, data_of(job, previous), data_of(job, next)};
  Recording recording(job, call, count);

  plain();
  recording.check();
  const Turn baseline = turn_of(job, do_nothing, plain);
  const Result calls = alternate(job, cell_named("calls", 0), recording.forward_turn(), baseline);
  const Result sweep = alternate(job, cell_named("sweep", 0), recording.reverse_turn(), baseline);
  const ByIndex received = [&](int i) { return in[i]; };
  job.require_equal("a plain pending receive", count, received, call.value);
  return {calls.host_seconds, calls.icc_seconds, sweep.icc_seconds};
}

// A handle is an integer in some hosts and a pointer in others. The store only compares them.
MPI_Request made_up_handle(std::intptr_t i) { return (MPI_Request)(i + 1); }  // NOLINT

// Of a bare hash table, which shows what the caches alone do, and of the BK_ store.
Seconds time_the_store(const MpiJob& job, int pending) {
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
  job.require_equal("the store", pending, found, [](int i) { return i; });
  const Result result = alternate(job, cell_named("store", 0), turn_of(job, do_nothing, store),
                                  turn_of(job, do_nothing, bare));
  return {result.host_seconds, result.icc_seconds};
}

void tabulate_growth(const MpiJob& job, const std::vector<int>& counts,
                     const std::vector<const char*>& names, Seconds (*time)(const MpiJob&, int)) {
  std::vector<Seconds> rows;
  rows.reserve(counts.size());
  for (const int pending : counts) rows.push_back(time(job, pending));
  if (!job.leads()) return;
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

}  // namespace

void time_pending_requests(const MpiJob& job, const std::vector<int>& counts) {
  tabulate_growth(job, counts, {"plain MPI", "recorded", "sweep"}, time_the_requests);
  // Last, because freeing in shuffled order leaves a heap that slows whatever follows.
  tabulate_growth(job, counts, {"hash table", "BK_ store"}, time_the_store);
}

}  // namespace icc::bench
