// Shares out tasks of uneven length with a counter in global memory: a rank that is free takes the
// next number. No rank plays master, and none needs to know what a task will cost.
//
//   ./bazelw run //examples:load_balancing
#include <gmr_region.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kTasks = 200;
constexpr int kCounterRank = 0;

// Counts the primes in a range whose length varies a hundredfold from task to task.
long run_task(int task) {
  const int first = 2 + 10'000 * task;
  const int length = 100 * (1 + task * 37 % 100);
  long primes = 0;
  for (int n = first; n < first + length; ++n) {
    int divisor = 2;
    while (divisor * divisor <= n && n % divisor != 0) ++divisor;
    if (divisor * divisor > n) ++primes;
  }
  return primes;
}

// Each number goes to one caller only, however many ask at once.
int take_number(const icc::Region& counter) {
  int one = 1;
  int number = 0;
  gmr_fetch_and_op(counter.get(), &one, &number, counter.base<int>(kCounterRank), MPI_INT, MPI_SUM,
                   kCounterRank);
  gmr_flush(counter.get(), kCounterRank, /*local_only=*/1);  // Only now has the number arrived.
  return number;
}

// Returns how often this rank ran each task.
std::vector<int> work(int rank) {
  const icc::Region counter(rank == kCounterRank ? sizeof(int) : 0, MPI_COMM_WORLD);
  if (rank == kCounterRank) counter.local<int>()[0] = 0;
  gmr_sync(counter.get());  // With the barrier, shows that store to the other ranks.
  MPI_Barrier(MPI_COMM_WORLD);

  std::vector<int> runs(kTasks);
  long primes = 0;
  for (int task = take_number(counter); task < kTasks; task = take_number(counter)) {
    primes += run_task(task);
    ++runs.at(task);
  }
  std::printf("Rank %d ran %td tasks and found %ld primes.\n", rank, std::ranges::count(runs, 1),
              primes);
  return runs;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const std::vector<int> own_runs = work(rank);
  std::vector<int> runs(kTasks);
  MPI_Allreduce(own_runs.data(), runs.data(), kTasks, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const auto ran_once = std::ranges::count(runs, 1);
  if (rank == 0) std::printf("%td of %d tasks ran exactly once.\n", ran_once, kTasks);

  MPI_Finalize();
  return ran_once == kTasks ? EXIT_SUCCESS : EXIT_FAILURE;
}
