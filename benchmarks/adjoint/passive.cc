#include "benchmarks/adjoint/passive.h"

#include <algorithm>
#include <array>

#include "benchmarks/adjoint/data.h"
#include "tools/harness/alternate.h"
#include "tools/harness/report/table.h"

namespace icc::bench {
namespace {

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

std::vector<PassiveCall> passive_calls(const MpiJob& job, PassiveData& data) {
  double* out = data.out.data();
  double* in = data.in.data();
  const int count = static_cast<int>(data.in.size());
  const int block = count / job.ranks();
  const int partner = (job.rank() ^ 1) < job.ranks() ? job.rank() ^ 1 : MPI_PROC_NULL;
  const bool serves = job.rank() % 2 == 0;
  const int next = next_rank(job);
  const int previous = previous_rank(job);
  double* shared = job.leads() ? out : in;
  const ByIndex untouched = [](int /*i*/) { return kUntouched; };
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Status* ignored = MPI_STATUSES_IGNORE;  // GCC takes MPICH's constant for an empty array.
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
           partner == MPI_PROC_NULL ? untouched : data_of(job, partner)},
          {"exchange", [=] { shift(previous, next, out, in, count, MPI_DOUBLE); },
           [=] {
             std::array<MPI_Request, 2> requests;
             PMPI_Irecv(in, count, MPI_DOUBLE, previous, 0, all, requests.data());
             PMPI_Isend(out, count, MPI_DOUBLE, next, 0, all, &requests[1]);
             PMPI_Waitall(2, requests.data(), ignored);
           },
           data_of(job, previous)},
          {"allreduce", [=] { AMPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, all); },
           [=] { PMPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, all); }, sum_of_data(job)},
          {"bcast", [=] { AMPI_Bcast(shared, count, MPI_DOUBLE, 0, all); },
           [=] { PMPI_Bcast(shared, count, MPI_DOUBLE, 0, all); },
           job.leads() ? untouched : data_of(job, 0)},
          {"allgather", [=] { AMPI_Allgather(out, block, MPI_DOUBLE, in, block, MPI_DOUBLE, all); },
           [=] { PMPI_Allgather(out, block, MPI_DOUBLE, in, block, MPI_DOUBLE, all); },
           [=, &job](int i) {
             return i < block * job.ranks() ? datum(job, i / block, i % block) : kUntouched;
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
           data_of(job, previous)}};
}

}  // namespace

void time_passive_calls(const MpiJob& job, std::int64_t bytes) {
  const int count = doubles_in(bytes);
  PassiveData data(count);
  std::vector<double> own(count);
  for (int i = 0; i < count; ++i) own[i] = datum(job, job.rank(), i);
  const Action refill = [&] { std::ranges::copy(own, data.out.begin()); };
  const ByIndex received = [&](int i) { return data.in[i]; };
  for (const PassiveCall& call : passive_calls(job, data)) {
    const auto check = [&](const std::string& side, const Action& run) {
      refill();
      std::ranges::fill(data.in, kUntouched);
      run();
      job.require_equal(side + call.name, count, received, call.expected);
    };
    check("the plain ", call.plain);
    check("the passive ", call.ampi);
    const Result result =
        alternate(job, cell_named(call.name, bytes), turn_of(job, refill, call.ampi),
                  turn_of(job, refill, call.plain));
    check("the passive ", call.ampi);
    if (job.leads()) print_ratio_row(result, kPassiveTarget);
  }
}

}  // namespace icc::bench
