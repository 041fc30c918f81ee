// Every rank draws a ticket from a counter in a global memory region.
#include <gmr.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  void** bases = malloc((size_t)size * sizeof *bases);
  gmr_t* region = gmr_create_on_mpi(rank == 0 ? sizeof(long) : 0, bases, MPI_COMM_WORLD);
  if (rank == 0) *(long*)bases[0] = 100;
  gmr_sync(region);
  MPI_Barrier(MPI_COMM_WORLD);

  long one = 1, ticket = 0, sum = 0;
  gmr_fetch_and_op(region, &one, &ticket, bases[0], MPI_LONG, MPI_SUM, 0);
  gmr_flush(region, 0, 0);
  MPI_Allreduce(&ticket, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);

  gmr_destroy(region, NULL);
  free(bases);
  MPI_Finalize();
  return sum == 100L * size + size * (size - 1) / 2 ? 0 : 1;
}
