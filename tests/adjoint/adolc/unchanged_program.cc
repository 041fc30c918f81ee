// A program as they are written for the original library: C++11, with no word of attaching ADOL-C.
// clang-format off
#include <cmath>
#include "ampi/ampi.h"
#include "adolc/adolc.h"
// clang-format on

int main() {
  AMPI_Init_NT(nullptr, nullptr);
  int rank = 0, size = 0;
  AMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  AMPI_Comm_size(MPI_COMM_WORLD, &size);

  // Only the root has an input and an output.
  const int count = rank == 0 ? 1 : 0;
  const auto tape = static_cast<short>(rank);
  double at = 0.75, value = 0, weight = 1, slope = 0;
  adouble x, y;
  trace_on(tape, 1);
  if (rank == 0) x <<= at;
  AMPI_Bcast(&x, 1, AMPI_ADOUBLE, 0, MPI_COMM_WORLD);
  AMPI_Reduce(&x, &y, 1, AMPI_ADOUBLE, MPI_PROD, 0, MPI_COMM_WORLD);
  if (rank == 0) y >>= value;
  trace_off();
  fos_reverse(tape, count, count, &weight, &slope);
  AMPI_Finalize_NT();
  const bool is_right = value == std::pow(at, size) && slope == size * std::pow(at, size - 1);
  return rank != 0 || is_right ? 0 : 1;
}
