// The library's own access to the tables of ampi/registries.h.
#pragma once

#include <mpi.h>

#include <new>
#include <vector>

#include "ampi/registries.h"
#include "icc/adjoint/active_types.h"
#include "icc/adjoint/errors.h"

namespace icc::ampi {

// The blocks of a derived type, as MPI_Type_create_struct takes them.
struct TypeBlocks {
  TypeBlocks() = default;
  TypeBlocks(int count, const int* block_lengths, const MPI_Aint* block_displacements,
             const MPI_Datatype* block_types);

  int count() const { return static_cast<int>(types.size()); }

  std::vector<int> lengths;
  std::vector<MPI_Aint> displacements;
  std::vector<MPI_Datatype> types;
};

struct TypeShape {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  TypeBlocks blocks;
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
};

// If these throw, the table has the entries that it had.
void append_type(derivedTypeData& table, const TypeShape& shape, const TypeShape& packed);
void append_operator(userDefinedOpData& table, MPI_Op op, MPI_User_function* function, int commute);

// These remove all entries for the handle, and move later ones down.
void unregister_type(MPI_Datatype type);
void unregister_operator(MPI_Op op);

// Runs the body of a C function that has no way to return an error.
template <typename Body>
void fatal_on_failure(const char* function, Body body) noexcept {
  try {
    body();
  } catch (const UsageError& failure) {
    die(function, failure.code, failure.what());
  } catch (const std::bad_alloc&) {
    die(function, MPI_ERR_NO_MEM, "out of memory");
  }
}

}  // namespace icc::ampi
