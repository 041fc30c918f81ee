// The type signature of an MPI datatype, for ICC_VERIFY.
#pragma once

#include <mpi.h>

#include "icc/base/type_signature.h"

namespace icc::core {

// Worked out on first use, and lasts as long as the type does. Throws as host_type_of does.
const Signature& signature_of(MPI_Datatype type);

}  // namespace icc::core
