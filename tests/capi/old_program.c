/* A program in InterCom's style, linked to the shared library. Its argument says how it ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRUE (0 == 0)

#include "iCC_mpi.h"

/* Old programs repeat these. */
extern void iCC_initialize(void);
extern long iCC_g_Group_init(void);
extern long iCC_g_Bcast(void*, long, iCC_g_Datatype, long, iCC_g_Comm);
extern long iCC_g_Allreduce(void*, void*, long, iCC_g_Datatype, iCC_g_Op, iCC_g_Comm);
extern long iCC_g_Group_incl(iCC_g_Group, long, long*, iCC_g_Group*);

#define EXPECT(condition) expect(condition, #condition)

static void expect(int holds, const char* condition) {
  if (holds) return;
  fprintf(stderr, "not true: %s\n", condition);
  _Exit(EXIT_FAILURE);
}

static int farewells;

static long say_farewell(iCC_g_Comm comm, long keyval, void* value, void* extra_state) {
  (void)comm, (void)keyval, (void)value, (void)extra_state;
  ++farewells;
  return iCC_g_Barrier(iCC_g_COMM_WORLD);
}

static void expect_all_has_ended(void) {
  int finalized = 0;
  MPI_Finalized(&finalized);
  EXPECT(finalized);
  EXPECT(farewells == 1);
  EXPECT(!iCC_g_INIT);
  EXPECT(iCC_g_Barrier(iCC_g_COMM_WORLD) == iCC_g_ERROR_NO_INITIALIZATION);
  EXPECT(iCC_g_Group_init() == iCC_g_ERROR_NO_INITIALIZATION);
}

static void expect_globals_are_shared(void) {
  EXPECT(iCC_g_INIT);
  EXPECT(iCC_g_THRESHOLD > 0);
  iCC_g_F_TRUE = -1;
  int logical = iCC_g_COMM_WORLD->source == 0;
  EXPECT(iCC_g_Allreduce(&logical, &logical, 1, iCC_g_LOGICAL, iCC_g_LOR, iCC_g_COMM_WORLD) ==
         iCC_g_OK);
  EXPECT(logical == -1 && logical == iCC_g_TO_F_LOGICAL(7));
  EXPECT(iCC_g_FROM_F_LOGICAL(logical) == TRUE);
}

int main(int argc, char** argv) {
  EXPECT(argc == 2);
  const char* ending = argv[1];
  const int owns_mpi = strcmp(ending, "program_owns_mpi") == 0;
  const int fails = strcmp(ending, "failing_exit") == 0;
  /* Registered before the library's own handler, and so run after it. */
  if (!fails) atexit(expect_all_has_ended);

  EXPECT(!iCC_g_INIT);
  EXPECT(iCC_g_Barrier(iCC_g_COMM_WORLD) == iCC_g_ERROR_NO_INITIALIZATION);
  if (owns_mpi) MPI_Init(&argc, &argv);
  iCC_initialize();
  expect_globals_are_shared();
  EXPECT(iCC_g_Group_init() == iCC_g_OK);
  iCC_initialize();

  if (fails) {
    if (iCC_g_COMM_WORLD->source == 0) iCC_g_Barrier(iCC_g_COMM_WORLD); /* Never returns. */
    fputs("giving up\n", stderr);
    return 3;
  }

  long key = iCC_g_KEYVAL_INVALID;
  iCC_g_Comm never_freed = iCC_g_COMM_NULL;
  EXPECT(iCC_g_Comm_dup(iCC_g_COMM_WORLD, &never_freed) == iCC_g_OK);
  EXPECT(iCC_g_Keyval_create(iCC_g_NULL_COPY_FN, say_farewell, &key, NULL) == iCC_g_OK);
  EXPECT(iCC_g_Attr_put(iCC_g_COMM_SELF, key, NULL) == iCC_g_OK);

  if (owns_mpi || strcmp(ending, "mpi_finalize") == 0) {
    MPI_Finalize();
    expect_all_has_ended();
  } else if (strcmp(ending, "icc_finalize") == 0) {
    EXPECT(iCC_g_Finalize() == iCC_g_OK);
    expect_all_has_ended();
    EXPECT(iCC_g_Finalize() == iCC_g_OK);
  }
  return EXIT_SUCCESS;
}
