// MPI 4's collectives with 64-bit counts.

#include <mpi.h>

#if MPI_VERSION >= 4

using Count = MPI_Count;
using Displacement = MPI_Aint;
#define ICC_FORM(name) name##_c

#include "icc/backend/counted_entry_points.h"

#endif
