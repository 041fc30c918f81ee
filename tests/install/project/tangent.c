/* Adjoinable MPI from C99, in either variant of its header: a ring passes on x^2 and its tangent.
 */
#include <ampi/ampi.h>

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  AMPI_Init_NT(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int left = (rank + ranks - 1) % ranks;

  const double x = rank + 1;
  double sent[2] = {x * x, 2 * x};
  double received[2] = {0, 0};
  AMPI_Request requests[2];
  MPI_Status statuses[2];
  TLS_AMPI_Irecv(&received[0], &received[1], 1, AMPI_ADOUBLE, AMPI_ADOUBLE, left, 0,
                 AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD, &requests[0]);
  TLS_AMPI_Isend(&sent[0], &sent[1], 1, AMPI_ADOUBLE, AMPI_ADOUBLE, (rank + 1) % ranks, 0,
                 AMPI_TO_IRECV_WAITALL, MPI_COMM_WORLD, &requests[1]);
  TLS_AMPI_Waitall(2, requests, statuses);

  int right = received[0] == (left + 1) * (left + 1) && received[1] == 2 * (left + 1);
  int ranks_right = 0;

  /* With no tool, active elements are plain numbers. */
  double pair[3] = {rank + 1, rank + 2, -rank};
  AMPI_Bcast(pair, 2, AMPI_ADOUBLE, 0, MPI_COMM_WORLD);
  right = right && pair[0] == 1 && pair[1] == 2 && pair[2] == -rank;

  AMPI_Allreduce(&right, &ranks_right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  AMPI_Finalize_NT();
  return ranks_right == ranks ? 0 : 1;
}
