// A C++ program for two ranks that knows nothing of iCC. It fails if an answer is wrong.
#include <mpi.h>

#include <cstdlib>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  bool right = true;

  const int mine = rank + 1;
  for (int call = 0; call < 3; ++call) {
    int sum = 0;
    MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    right = right && sum == 3;
  }

  int prefix = 0;
  MPI_Scan(&mine, &prefix, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  right = right && prefix == 2 * rank + 1;

  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &bridge);
  int value = mine;
  MPI_Bcast(&value, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0, bridge);
  right = right && value == 1;
  MPI_Comm_free(&bridge);

  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
