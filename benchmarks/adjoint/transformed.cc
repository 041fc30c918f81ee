#include "benchmarks/adjoint/transformed.h"

#include <algorithm>
#include <array>

#include "benchmarks/adjoint/data.h"
#include "tools/harness/alternate.h"
#include "tools/harness/report/table.h"

namespace icc::bench {
namespace {

// The plain calls of a pair work on the values and on the adjoints, as the two sweeps do.
struct Buffers {
  explicit Buffers(int count) : x(count), y(count), xb(count), yb(count) {
    const MPI_Aint bytes = count * kElementBytes;
    AMPI_Win_create(y.data(), bytes, kElementBytes, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    PMPI_Win_create(y.data(), bytes, kElementBytes, MPI_INFO_NULL, MPI_COMM_WORLD, &y_window);
    PMPI_Win_create(xb.data(), bytes, kElementBytes, MPI_INFO_NULL, MPI_COMM_WORLD, &xb_window);
  }
  ~Buffers() {
    AMPI_Win_free(&window);
    PMPI_Win_free(&y_window);
    PMPI_Win_free(&xb_window);
  }
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  std::vector<double> x, y, xb, yb;
  AMPI_Win window{};
  MPI_Win y_window = MPI_WIN_NULL, xb_window = MPI_WIN_NULL;
};

struct Pair {
  const char* name;
  Action sweeps, plain;
  ByIndex adjoint;  // Of x, when that of y is the rank's data.
};

std::vector<Pair> pairs_on(const MpiJob& job, Buffers& buffers) {
  double *x = buffers.x.data(), *y = buffers.y.data();
  double *xb = buffers.xb.data(), *yb = buffers.yb.data();
  const int n = static_cast<int>(buffers.x.size());
  const int block = n / job.ranks();
  const int next = next_rank(job), previous = previous_rank(job);
  const int partner = (job.rank() ^ 1) < job.ranks() ? job.rank() ^ 1 : MPI_PROC_NULL;
  const bool sends = job.rank() % 2 == 0, leads = job.leads();
  const ByIndex zero = [](int /*i*/) { return 0.0; };
  const ByIndex sum = sum_of_data(job);
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Datatype real = MPI_DOUBLE;
  MPI_Status* ignored = MPI_STATUSES_IGNORE;
  const auto plain_shift = [=](double* out, double* in, int from, int to) {
    std::array<MPI_Request, 2> requests;
    PMPI_Irecv(in, n, real, from, 0, all, requests.data());
    PMPI_Isend(out, n, real, to, 0, all, &requests[1]);
    PMPI_Waitall(2, requests.data(), ignored);
  };
  const auto plain_put = [=](double* out, int to, MPI_Win window) {
    PMPI_Win_fence(0, window);
    PMPI_Put(out, n, real, to, 0, n, real, window);
    PMPI_Win_fence(0, window);
  };
  const auto allreduce = [=](const char* name, MPI_Op op, const ByIndex& adjoint) {
    return Pair{name,
                [=] {
                  FW_AMPI_Allreduce(x, y, n, real, op, all);
                  BWS_AMPI_Allreduce(x, xb, y, yb, n, real, real, op, nullptr, all);
                },
                [=] {
                  PMPI_Allreduce(x, y, n, real, op, all);
                  PMPI_Allreduce(yb, xb, n, real, op, all);
                },
                adjoint};
  };
  return {{"send and recv",
           [=] {
             if (sends) FW_AMPI_Send(x, n, real, partner, 0, AMPI_TO_RECV, all);
             if (sends) BW_AMPI_Send(xb, n, real, partner, 0, AMPI_TO_RECV, all);
             if (!sends) FW_AMPI_Recv(y, n, real, partner, 0, AMPI_FROM_SEND, all, ignored);
             if (!sends) BW_AMPI_Recv(yb, n, real, partner, 0, AMPI_FROM_SEND, all, ignored);
           },
           [=] {
             if (sends) PMPI_Send(x, n, real, partner, 0, all);
             PMPI_Recv(sends ? xb : y, n, real, partner, 0, all, ignored);
             if (!sends) PMPI_Send(yb, n, real, partner, 0, all);
           },
           sends && partner != MPI_PROC_NULL ? data_of(job, partner) : zero},
          {"exchange",
           [=] {
             std::array<AMPI_Request, 2> requests;
             FW_AMPI_Irecv(y, n, real, previous, 0, AMPI_FROM_ISEND_WAITALL, all, requests.data());
             FW_AMPI_Isend(x, n, real, next, 0, AMPI_TO_IRECV_WAITALL, all, &requests[1]);
             FW_AMPI_Waitall(2, requests.data(), ignored);
             ADTOOL_AMPI_Turn(y, yb);
             BW_AMPI_Waitall(2, requests.data(), ignored);
             BW_AMPI_Isend(xb, n, real, next, 0, AMPI_TO_IRECV_WAITALL, all, &requests[1]);
             BW_AMPI_Irecv(yb, n, real, previous, 0, AMPI_FROM_ISEND_WAITALL, all, requests.data());
           },
           [=] {
             plain_shift(x, y, previous, next);
             plain_shift(yb, xb, next, previous);
           },
           data_of(job, next)},
          allreduce("allreduce, sum", MPI_SUM, sum),
          allreduce("allreduce, max", MPI_MAX,
                    [=, &job](int i) {
                      return datum(job, job.rank(), i) == i + job.ranks() - 1 ? sum(i) : 0;
                    }),
          {"bcast",
           [=] {
             FW_AMPI_Bcast(leads ? x : y, n, real, 0, all);
             BW_AMPI_Bcast(leads ? xb : yb, n, real, 0, all);
           },
           [=] {
             PMPI_Bcast(leads ? x : y, n, real, 0, all);
             PMPI_Bcast(yb, n, real, 0, all);
           },
           leads ? [=, &job](int i) { return sum(i) - datum(job, 0, i); } : zero},
          {"allgather",
           [=] {
             FW_AMPI_Allgather(x, block, real, y, block, real, all);
             BW_AMPI_Allgather(xb, block, real, yb, block, real, all);
           },
           [=] {
             PMPI_Allgather(x, block, real, y, block, real, all);
             PMPI_Allgather(yb, block, real, xb, block, real, all);
           },
           [=, &job](int i) { return i < block ? sum(job.rank() * block + i) : 0; }},
          {"put and fences",
           [=, &buffers] {
             FW_AMPI_Win_fence(0, buffers.window);
             FW_AMPI_Put(x, n, real, next, 0, n, real, buffers.window);
             FW_AMPI_Win_fence(0, buffers.window);
             ADTOOL_AMPI_Turn(y, yb);
             BW_AMPI_Win_fence(0, buffers.window);
             BW_AMPI_Put(xb, n, real, next, 0, n, real, buffers.window);
             BW_AMPI_Win_fence(0, buffers.window);
           },
           [=, &buffers] {
             plain_put(x, next, buffers.y_window);
             plain_put(yb, previous, buffers.xb_window);
           },
           data_of(job, next)}};
}

}  // namespace

void time_transformed_calls(const MpiJob& job, std::int64_t bytes) {
  const int count = doubles_in(bytes);
  Buffers buffers(count);
  std::vector<double> own(count);
  for (int i = 0; i < count; ++i) own[i] = datum(job, job.rank(), i);
  const Action refill = [&] {
    std::ranges::copy(own, buffers.x.begin());
    std::ranges::copy(own, buffers.yb.begin());
  };
  for (const Pair& pair : pairs_on(job, buffers)) {
    const auto check = [&] {
      refill();
      std::ranges::fill(buffers.xb, 0);
      pair.sweeps();
      job.require_equal(
          std::string("the adjoint of ") + pair.name, count, [&](int i) { return buffers.xb[i]; },
          pair.adjoint);
    };
    pair.plain();
    check();
    const Result result =
        alternate(job, cell_named(pair.name, bytes), turn_of(job, refill, pair.sweeps),
                  turn_of(job, refill, pair.plain));
    check();
    if (job.leads()) print_ratio_row(result, kTransformedTarget);
  }
}

}  // namespace icc::bench
