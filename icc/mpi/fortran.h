// What every Fortran entry point needs to know of the host.
#pragma once

#include <mpi.h>

// MPI's standard ABI has no Fortran bindings, and no MPI_Fint.
#if !defined(MPI_ABI_VERSION) || MPI_ABI_VERSION < 1
#define ICC_HAS_FORTRAN
#endif

#if defined(OPEN_MPI) && !defined(SMPI_H)
#define ICC_FORTRAN_FOR_OPEN_MPI
#elif defined(MPICH_VERSION) && !defined(SMPI_H)
#define ICC_FORTRAN_FOR_MPICH
#endif

#define ICC_FORTRAN_EXPORT extern "C" __attribute__((visibility("default")))

// MPI_IN_PLACE and the like lie in common blocks, known by their addresses. The names are
// weak, as the host defines one spelling of each, or none if it was built without Fortran.
#define ICC_FORTRAN_SENTINEL(test, name, NAME)                                     \
  ICC_FORTRAN_EXPORT __attribute__((weak)) MPI_Fint name, name##_, name##__, NAME; \
  static bool test(const void* address) {                                          \
    return address != nullptr && (address == &(name) || address == &name##_ ||     \
                                  address == &name##__ || address == &(NAME));     \
  }
