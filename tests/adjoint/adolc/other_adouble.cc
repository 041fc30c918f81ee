// Looking for ADOL-C must not trouble a program that has an adouble of its own, or no exceptions.
extern "C" {
#include "ampi/ampi.h"
}

using adouble = double;

int main() {
  AMPI_Init_NT(nullptr, nullptr);
  adouble total = 1;
  int size = 0;
  AMPI_Comm_size(MPI_COMM_WORLD, &size);
  AMPI_Allreduce(MPI_IN_PLACE, &total, 1, AMPI_ADOUBLE, MPI_SUM, MPI_COMM_WORLD);
  AMPI_Finalize_NT();
  return total == size ? 0 : 1;
}
