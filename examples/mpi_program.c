/* An ordinary MPI program that knows nothing of iCC, for trying the drop-in. It solves
 * -u'' = 1 on a line by conjugate gradients, with two allreduces and an allgather in each step. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-identifier-naming) */
enum { kPointsPerRank = 200, kSolves = 100 };

static int rank, ranks;

static double dot(const double* left, const double* right) {
  double sum = 0;
  for (int i = 0; i < kPointsPerRank; ++i) sum += left[i] * right[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

/* `whole` has room for all ranks' points, between two zeros. */
static void multiply(const double* vector, double* whole, double* product) {
  MPI_Allgather(vector, kPointsPerRank, MPI_DOUBLE, whole + 1, kPointsPerRank, MPI_DOUBLE,
                MPI_COMM_WORLD);
  const double* own = whole + 1 + (size_t)rank * kPointsPerRank;
  for (int i = 0; i < kPointsPerRank; ++i) product[i] = 2 * own[i] - own[i - 1] - own[i + 1];
}

/* Returns the solution at this rank's first point. */
static double solve(double* whole) {
  double u[kPointsPerRank], residual[kPointsPerRank], direction[kPointsPerRank];
  double product[kPointsPerRank];
  for (int i = 0; i < kPointsPerRank; ++i) u[i] = 0, residual[i] = direction[i] = 1;
  for (double error = dot(residual, residual); error > 1e-16;) {
    multiply(direction, whole, product);
    const double step = error / dot(direction, product), previous = error;
    for (int i = 0; i < kPointsPerRank; ++i) {
      u[i] += step * direction[i];
      residual[i] -= step * product[i];
    }
    error = dot(residual, residual);
    for (int i = 0; i < kPointsPerRank; ++i)
      direction[i] = residual[i] + error / previous * direction[i];
  }
  return u[0];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double* whole = calloc((size_t)ranks * kPointsPerRank + 2, sizeof(double));
  if (whole == NULL) return MPI_Abort(MPI_COMM_WORLD, 1);

  const double start = MPI_Wtime();
  double first = 0;
  for (int repeat = 0; repeat < kSolves; ++repeat) first = solve(whole);
  if (rank == 0) {
    printf("u[0] = %.6f, and should be %.6f. The solves took %.3f s.\n", first,
           ranks * kPointsPerRank / 2.0, MPI_Wtime() - start);
  }
  free(whole);
  return MPI_Finalize();
}
