/* Times allreduces of one double with nothing in between, which is how to measure an oversubscribed
 * node: a host barrier between the calls would swamp them. It calls MPI_Allreduce, so it times the
 * drop-in under icc-run, and the host without. */
#include <mpi.h>
#include <stdio.h>

/* On the slowest rank. */
static double time_calls(long calls, int size) {
  const double start = MPI_Wtime();
  for (long call = 0; call < calls; ++call) {
    double value = (double)call;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (value != (double)call * size) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long calls = 1;
  double seconds = 0;
  while (seconds < 0.5) seconds = time_calls(calls *= 2, size);
  if (rank == 0) printf("%d ranks: %.2f us a call\n", size, 1e6 * seconds / (double)calls);
  return MPI_Finalize();
}
