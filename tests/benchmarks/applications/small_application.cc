// Makes a known number of collectives, and prints a sum.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  int sum = rank + 1;
  for (int i = 0; i < 3; ++i) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, reversed);
  MPI_Comm_free(&reversed);
  if (rank == 1) MPI_Barrier(MPI_COMM_SELF);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&sum, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 0) std::printf("sum = %d\n", sum);
  MPI_Finalize();
}
