// The arguments of Open MPI's Fortran collectives, and their conversion to C's.
#pragma once

#include <type_traits>

#include "icc/backend/fortran/entry_point.h"

#ifdef ICC_FORTRAN_FOR_OPEN_MPI

static_assert(std::is_same_v<MPI_Fint, int>,
              "icc: the drop-in needs an Open MPI whose Fortran INTEGER is a C int");

ICC_FORTRAN_SENTINEL(is_in_place, mpi_fortran_in_place, MPI_FORTRAN_IN_PLACE)
ICC_FORTRAN_SENTINEL(is_bottom, mpi_fortran_bottom, MPI_FORTRAN_BOTTOM)

// Fortran passes everything by reference. These types tell its integers apart.
struct FortranIntegers {
  MPI_Fint first;
};
struct FortranType {
  MPI_Fint handle;
};
struct FortranOp {
  MPI_Fint handle;
};
struct FortranComm {
  MPI_Fint handle;
};
struct FortranInfo {
  MPI_Fint handle;
};
using TypeHandle = const FortranType*;
using TypeHandles = const FortranIntegers*;
using OpHandle = const FortranOp*;
using Rank = const MPI_Fint*;
using CommHandle = const FortranComm*;

static inline void* to_c(void* address) {
  if (is_in_place(address)) return MPI_IN_PLACE;
  return is_bottom(address) ? MPI_BOTTOM : address;
}
static inline int to_c(const MPI_Fint* integer) { return *integer; }
static inline const int* to_c(const FortranIntegers* array) {
  return reinterpret_cast<const int*>(array);
}
static inline MPI_Datatype to_c(TypeHandle type) { return PMPI_Type_f2c(type->handle); }
static inline MPI_Op to_c(OpHandle op) { return PMPI_Op_f2c(op->handle); }
static inline MPI_Comm to_c(CommHandle comm) { return PMPI_Comm_f2c(comm->handle); }
static inline MPI_Info to_c(const FortranInfo* info) { return PMPI_Info_f2c(info->handle); }

#endif
