/* Rank 1 is killed while rank 0 waits for it, in a receive and then in a collective. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "iCC_group.h"

int main(void) {
  if (iCC_g_Barrier(iCC_g_Group_init() == iCC_g_OK ? iCC_g_COMM_WORLD : NULL) != iCC_g_OK) return 1;
  iCC_g_Comm copy = iCC_g_COMM_NULL;
  if (iCC_g_Comm_dup(iCC_g_COMM_WORLD, &copy) != iCC_g_OK) return 1;
  if (iCC_g_COMM_WORLD->source == 1) raise(SIGKILL);
  if (iCC_g_Recv(NULL, 0, iCC_g_INT, 1, 0, copy, NULL) != iCC_g_ERROR_TRANSPORT) _exit(1);
  if (iCC_g_Barrier(iCC_g_COMM_WORLD) == iCC_g_ERROR_TRANSPORT) puts(iCC_g_Error_detail());
  fflush(stdout);
  _exit(0);
}
