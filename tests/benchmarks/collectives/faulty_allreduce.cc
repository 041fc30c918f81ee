// Stands between icc-bench and iCC: after the first call, rank 1 gets two elements swapped.
// Its exact sums are off in the last place. From the third on, gathervs end in a wrong element.
#include <mpi.h>

#include <cmath>
#include <utility>

#include "iCC_group.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" decltype(iCC_g_Allreduce) __real_iCC_g_Allreduce;

extern "C" long __wrap_iCC_g_Allreduce(void* send, void* recv, long count, iCC_g_Datatype type,
                                       iCC_g_Op op, iCC_g_Comm comm) {
  static int calls = 0;
  const long code = __real_iCC_g_Allreduce(send, recv, count, type, op, comm);
  auto* result = static_cast<double*>(recv);
  if (++calls > 1 && comm->source == 1) std::swap(result[count - 2], result[count - 1]);
  return code;
}

extern "C" decltype(iCC_g_Exact_sum) __real_iCC_g_Exact_sum;

extern "C" long __wrap_iCC_g_Exact_sum(void* values, long count, iCC_g_Datatype type, void* result,
                                       iCC_g_Comm comm) {
  const long code = __real_iCC_g_Exact_sum(values, count, type, result, comm);
  auto* total = static_cast<double*>(result);
  if (comm->source == 1) *total = std::nextafter(*total, 0.0);
  return code;
}

extern "C" int __wrap_MPI_Gatherv(const void* send, int count, MPI_Datatype send_type, void* recv,
                                  const int* counts, const int* starts, MPI_Datatype type, int root,
                                  MPI_Comm comm) {
  static int calls = 0;
  const int code = PMPI_Gatherv(send, count, send_type, recv, counts, starts, type, root, comm);
  if (++calls >= 3) static_cast<double*>(recv)[starts[1] + counts[1] - 1] += 1;
  return code;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
