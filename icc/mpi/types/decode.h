// Works out where a datatype's bytes lie, from how it was made.
#pragma once

#include <mpi.h>

#include "icc/mpi/types/datatype.h"

namespace icc::core {

// The maps point into `lists`. A predefined type has a gap only if it is a pair.
DecodedType decode_derived(MPI_Datatype type, PartLists& lists);
TypeMap predefined_type_map(MPI_Datatype type, const Meaning& meaning, PartLists& lists);

// The same without allocating, unless `lists` must. False, with `decoded` unspecified, unless the
// type is a few short constructors on named types.
bool decode_short(MPI_Datatype type, PartLists& lists, DecodedType& decoded);

// Of a predefined type that is not one of named_types().
Meaning meaning_of_unnamed(MPI_Datatype type);

}  // namespace icc::core
