// What iCC_g_Op handles mean to the engine.
#pragma once

#include <memory>
#include <string_view>

#include "iCC_group.h"
#include "icc/capi/datatypes.h"
#include "icc/ops/reduction.h"

namespace icc::core {

// Valid until the operator is freed. Throws if either handle is null or the two do not go together.
Reduction reduction_of(iCC_g_Op handle, iCC_g_Datatype type);

// While this lasts, so does the operator, even if its handle is freed.
std::shared_ptr<const void> keep_alive(iCC_g_Op handle);

std::string_view label_of(iCC_g_Op handle);  // For ICC_VERIFY.

}  // namespace icc::core
