/* Uses the drop-in, libicc, regions and Adjoinable MPI together, on two ranks of one node. */
#include <ampi/ampi.h>
#include <gmr.h>
#include <iCC_group.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "rank %d expected %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The kernel calls a file that has no name by its inode. */
static int shared_files(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  char line[4096];
  int count = 0;
  while (fgets(line, sizeof line, maps) != NULL) count += strstr(line, " /dev/shm/#") != NULL;
  fclose(maps);
  return count;
}

static void expect_right_sums(void) {
  double by_mpi = rank + 1;
  double by_icc = rank + 10;
  MPI_Allreduce(MPI_IN_PLACE, &by_mpi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  iCC_g_Allreduce(iCC_g_IN_PLACE, &by_icc, 1, iCC_g_DOUBLE, iCC_g_DSUM, iCC_g_COMM_WORLD);
  expect(by_mpi == 3 && by_icc == 21, "the right sums");
}

/* Rank 1 enters the barrier only once rank 0 has done its part of the sum from inside it. */
static void expect_one_progress_list(void) {
  enum { kCount = 1 << 20 };
  double* values = calloc(kCount, sizeof *values);
  values[kCount - 1] = 1;
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  iCC_g_Iallreduce(iCC_g_IN_PLACE, values, kCount, iCC_g_DOUBLE, iCC_g_DSUM, iCC_g_COMM_WORLD,
                   &request);
  if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
  iCC_g_Wait(&request);
  if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
  expect(values[kCount - 1] == 2, "the pending sum");
  free(values);
}

static void restart_with(const char* setting, const char* value) {
  expect(iCC_g_Finalize() == iCC_g_OK, "libicc to stop");
  MPI_Barrier(MPI_COMM_WORLD);
  setenv(setting, value, 1);
  expect(iCC_g_Group_init() == iCC_g_OK, "libicc to start");
  expect_right_sums();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  expect(shared_files() == 2, "the drop-in to map each rank's shared memory");
  iCC_initialize();
  expect_right_sums();
  expect_one_progress_list();

  restart_with("ICC_THRESHOLD", "123");
  expect(iCC_g_THRESHOLD == 123, "libicc to read the settings when it starts");
  restart_with("ICC_TRANSPORT", "p2p");
  expect_one_progress_list();
  restart_with("ICC_TRANSPORT", "auto");

  AMPI_Init(&argc, &argv);
  void* bases[2];
  gmr_t* region = gmr_create_on_mpi(8, bases, MPI_COMM_WORLD);
  expect_right_sums();
  expect(shared_files() == 2, "no more shared memory than the drop-in's");
  gmr_destroy(region, NULL);
  return AMPI_Finalize_NT();
}
