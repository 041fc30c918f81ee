// Asks the host how a datatype was made, and works out where its bytes lie.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>

#include "icc/backend/types/number.h"
#include "icc/backend/types/type_map.h"

namespace icc::core {

// Of one element.
TypeMap type_map_of(MPI_Datatype type);

// Calls visit(part, count) for the types that one element is made of, in order, leaving out those
// with no data. Returns false for a predefined type, which has no parts.
bool visit_parts(MPI_Datatype type, const std::function<void(MPI_Datatype, std::int64_t)>& visit);

// Of a predefined type, which has a gap only if it is a pair.
TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning);

// For a type with no name: nothing, unless it came from MPI_Type_create_f90_* or
// MPI_Type_get_value_index.
Meaning unnamed_meaning(MPI_Datatype type);

}  // namespace icc::core
