// Works out where a datatype's bytes lie, from how it was made.
#pragma once

#include <mpi.h>

#include "icc/mpi/types/number.h"
#include "icc/mpi/types/type_map.h"

namespace icc::core {

// Of one element. The maps point into `lists`.
TypeMap type_map_of(MPI_Datatype type, PartLists& lists);

// Of a predefined type, which has a gap only if it is a pair.
TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning, PartLists& lists);

// Nothing for a derived type.
Meaning meaning_of(MPI_Datatype type);

}  // namespace icc::core
