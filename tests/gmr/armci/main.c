// A program that reaches remote memory through ARMCI alone, and checks every answer.
// Usage: client [--sub-communicator]
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

int me, ranks;
static char step[200];

void describe(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(step, sizeof step, format, arguments);
  va_end(arguments);
}

void fail(const char* file, int line, const char* condition) {
  fprintf(stderr, "%s:%d: rank %d of %d, %s: expected %s\n", file, line, me, ranks, step,
          condition);
  exit(1);
}

void allocate_zeros(void** bases, size_t bytes) {
  EXPECT(ARMCI_Malloc(bases, (armci_size_t)bytes) == 0);
  ARMCI_Access_begin(bases[me]);
  memset(bases[me], 0, bytes);
  ARMCI_Access_end(bases[me]);
  ARMCI_Barrier();
}

#define RUN(test) (describe(#test), test())

static void run_tests(void) {
  me = armci_msg_me();
  ranks = armci_msg_nproc();
  EXPECT(ranks <= kMaxRanks);

  RUN(test_group_region);  // First, so that some ranks allocate before others ever have.
  RUN(test_puts_and_gets);
  RUN(test_accumulates);
  RUN(test_values);
  RUN(test_read_modify_write);
  RUN(test_mutexes);
  RUN(test_spinning_mutex_host);
  RUN(test_mutex_host_that_only_writes);
  RUN(test_accumulates_to_repeated_targets);
  RUN(test_group_region);
  RUN(test_fences_beside_group_region);
  RUN(test_empty_slices);
  RUN(test_many_regions);
  RUN(leak_two_regions);

  EXPECT(ARMCI_Finalize() == 0);
  printf("rank %d of %d passed\n", me, ranks);
}

// ARMCI's world is MPI's without rank 0, and in reverse.
static void run_on_sub_communicator(void) {
  int rank = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &comm);
  if (comm == MPI_COMM_NULL) return;
  EXPECT(ARMCI_Init_thread_comm(MPI_THREAD_SINGLE, comm) == 0);
  run_tests();
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc > 1) {
    EXPECT(strcmp(argv[1], "--sub-communicator") == 0);
    run_on_sub_communicator();
  } else {
    EXPECT(ARMCI_Init() == 0);
    run_tests();
  }
  MPI_Finalize();
  return 0;
}
