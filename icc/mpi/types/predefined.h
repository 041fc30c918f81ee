// The host's named datatypes.
#pragma once

#include <mpi.h>

#include <vector>

#include "icc/mpi/types/number.h"

namespace icc::core {

struct NamedType {
  MPI_Datatype handle;
  Meaning meaning;
};

// None is null. If a host gives two names one handle, the first has the meaning to keep.
std::vector<NamedType> named_types();

}  // namespace icc::core
