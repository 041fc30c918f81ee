// Under MPI_THREAD_FUNNELED, other threads may ask for their rank while a request is pending, and
// that must not make them advance it.
#include <mpi.h>

#include <thread>

#include "iCC_group.h"

namespace {

const std::thread::id kMainThread = std::this_thread::get_id();

void add_on_the_main_thread(void* in, void* inout, long* count, iCC_g_Datatype* type) {
  if (std::this_thread::get_id() != kMainThread) MPI_Abort(MPI_COMM_WORLD, 1);
  iCC_isum(in, inout, count, type);
}

}  // namespace

int main() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  iCC_initialize();
  iCC_g_Op op = iCC_g_OP_NULL;
  iCC_g_Op_create(add_on_the_main_thread, iCC_g_INT, TRUE, &op);
  const bool starts_first = iCC_g_COMM_WORLD->source == 0;
  int value = 1;
  iCC_g_Request request = iCC_g_REQUEST_NULL;
  if (!starts_first) MPI_Barrier(MPI_COMM_WORLD);
  iCC_g_Iallreduce(iCC_g_IN_PLACE, &value, 1, iCC_g_INT, op, iCC_g_COMM_WORLD, &request);
  if (starts_first) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  std::thread([] {
    for (long rank = 0, calls = 0; calls < 1000; ++calls) iCC_g_Comm_rank(iCC_g_COMM_WORLD, &rank);
  }).join();
  iCC_g_Wait(&request);
  iCC_g_Op_free(&op);
  MPI_Finalize();
  return value == 2 ? 0 : 1;
}
