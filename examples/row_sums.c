/* Sums a number along each row of the mesh, and then over the whole machine.
 *
 *   gcc -std=c99 row_sums.c -IPREFIX/include -LPREFIX/lib -Wl,-rpath,PREFIX/lib -licc -o row_sums
 *   ICC_TOPOLOGY=mesh:2x3 mpiexec.mpich -n 6 ./row_sums
 */
#include <stdio.h>
#include <stdlib.h>

#include "iCC_group.h"

static void check(long status) {
  if (status == iCC_g_OK) return;
  fprintf(stderr, "%s\n", iCC_g_Error_detail());
  exit(EXIT_FAILURE);
}

int main(void) {
  iCC_initialize();
  check(iCC_g_Group_init());
  iCC_g_Group world = iCC_g_COMM_WORLD->group;
  long mine = world->mypos + 1;

  iCC_g_Comm row;
  long row_sum;
  check(iCC_g_Comm_row(iCC_g_COMM_WORLD, &row));
  check(iCC_g_Allreduce(&mine, &row_sum, 1, iCC_g_LONG, iCC_g_ISUM, row));
  check(iCC_g_Comm_free(&row));

  /* The first member of each row speaks for it. */
  long total = world->mypos_row == 0 ? row_sum : 0;
  check(iCC_g_Allreduce(iCC_g_IN_PLACE, &total, 1, iCC_g_LONG, iCC_g_ISUM, iCC_g_COMM_WORLD));
  printf("rank %ld: row sum %ld, total %ld\n", world->mypos, row_sum, total);

  long expected_row_sum = 0;
  for (long i = 0; i < world->nrowlist; ++i) expected_row_sum += world->rowlist[i] + 1;
  long expected_total = world->nlist * (world->nlist + 1) / 2;
  return row_sum == expected_row_sum && total == expected_total ? EXIT_SUCCESS : EXIT_FAILURE;
}
