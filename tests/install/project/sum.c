/* Plain MPI, with no word of iCC: the part of a program that lives in a library. */
#include <mpi.h>

int sum_is_right(void) {
  int rank = 0;
  int ranks = 0;
  int sum = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  return sum == ranks * (ranks - 1) / 2;
}
