// Times what happens around a rank that waits in a collective, through MPI_X and through PMPI_X by
// turns. Run it on two ranks under icc-run. Each figure is the best of five.
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <functional>
#include <thread>
#include <vector>

#include "tools/harness/timing.h"

namespace {

using Barrier = int (*)(MPI_Comm);

int rank = 0;

void compute_for(double seconds) {
  for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {
  }
}

void compare(const char* name, const std::function<void(Barrier)>& program) {
  constexpr std::array<Barrier, 2> kBarriers = {PMPI_Barrier, MPI_Barrier};
  std::array best = {1e9, 1e9};
  for (int run = 0; run < 10; ++run) {
    PMPI_Barrier(MPI_COMM_WORLD);
    const double seconds = icc::bench::time_batch(1, [&] { program(kBarriers[run % 2]); });
    best[run % 2] = std::min(best[run % 2], seconds);
  }
  if (rank == 0) std::printf("%-44s %5.2f times the host's time\n", name, best[1] / best[0]);
}

void send_to_waiting_rank(Barrier barrier, int messages, double gap) {
  std::vector<MPI_Request> requests(messages, MPI_REQUEST_NULL);
  for (MPI_Request& request : requests) {
    if (rank == 0) {
      compute_for(gap);
      MPI_Ssend(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
      MPI_Irecv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    }
  }
  barrier(MPI_COMM_WORLD);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void compare_traffic() {
  compare("50,000 synchronous sends",
          [](Barrier barrier) { send_to_waiting_rank(barrier, 50'000, 0); });
  compare("2,000 of them, 50 us apart",
          [](Barrier barrier) { send_to_waiting_rank(barrier, 2000, 50e-6); });
  long counter = 0;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock_all(0, window);
  compare("50,000 one-sided updates", [&](Barrier barrier) {
    for (long update = 0, old = 0; rank == 0 && update < 50'000; ++update) {
      MPI_Fetch_and_op(&update, &old, MPI_LONG, 1, 0, MPI_SUM, window);
      MPI_Win_flush(1, window);
    }
    barrier(MPI_COMM_WORLD);
  });
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

void measure_idling() {
  const std::clock_t start = std::clock();
  if (rank == 1) std::this_thread::sleep_for(std::chrono::seconds(2));
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (rank == 0)
    std::printf("%-44s %5.2f of a core\n", "waiting 2 s for a rank that sleeps", seconds / 2);
}

void compare_beside_busy_thread() {
  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(rank, &core);
  sched_setaffinity(0, sizeof core, &core);
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  });
  compare("uneven work beside a busy thread", [](Barrier barrier) {
    for (int step = 0; step < 1000; ++step) {
      if (step % 2 == rank) compute_for(50e-6);
      barrier(MPI_COMM_WORLD);
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 2) {
    compare_traffic();
    measure_idling();
    compare_beside_busy_thread();
  } else if (rank == 0) {
    std::fprintf(stderr, "waiting: there are %d ranks; run it on 2\n", size);
  }
  MPI_Finalize();
  return size == 2 ? 0 : 1;
}
