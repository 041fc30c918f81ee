// Defines a Fortran entry point under each name by which the host's own would bypass MPI_X.
//
//            mpif.h, use mpi    use mpi_f08
// MPICH      call MPI_X         those without a buffer call PMPI_X
// Open MPI   call PMPI_X        calls PMPI_X
//
// One body serves all three bindings: an mpi_f08 handle is a structure of one integer, and its
// optional ierror is null when absent. Other hosts, SimGrid among them, get no entry points.
#pragma once

#include "icc/mpi/fortran.h"

// Compilers differ in the case of a name and in how many underscores they add.
#ifdef ICC_FORTRAN_FOR_OPEN_MPI
#define ICC_FORTRAN_ALIAS(symbol, name)                 \
  ICC_FORTRAN_EXPORT decltype(mpi_##name##_f08_) symbol \
      __attribute__((alias("mpi_" #name "_f08_")));
#define ICC_FORTRAN_ALIASES(name, NAME)   \
  ICC_FORTRAN_ALIAS(mpi_##name, name)     \
  ICC_FORTRAN_ALIAS(mpi_##name##_, name)  \
  ICC_FORTRAN_ALIAS(mpi_##name##__, name) \
  ICC_FORTRAN_ALIAS(MPI_##NAME, name)
#else
#define ICC_FORTRAN_ALIASES(name, NAME)
#endif

// The subroutine NAME(parameters..., ierror), which reports the result of `call`.
#define ICC_FORTRAN(name, NAME, call, ...)                                                 \
  ICC_FORTRAN_EXPORT void mpi_##name##_f08_(__VA_ARGS__ __VA_OPT__(, ) MPI_Fint* ierror) { \
    const int result = (call);                                                             \
    if (ierror != nullptr) *ierror = result;                                               \
  }                                                                                        \
  ICC_FORTRAN_ALIASES(name, NAME)
