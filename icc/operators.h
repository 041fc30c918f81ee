// What iCC_g_Datatype and iCC_g_Op handles mean to the engine.
#pragma once

#include <cstdint>
#include <string_view>

#include "iCC_group.h"
#include "icc/ops/reduction.h"
#include "icc/runtime/verify_labels.h"

namespace icc::core {

[[noreturn, gnu::cold]] void refuse_null_datatype();

inline std::int64_t size_of(iCC_g_Datatype type) {
  if (type == nullptr) refuse_null_datatype();
  return type->size;
}

// Valid until the operator is freed. Throws if either handle is null or the two do not go together.
Reduction reduction_of(iCC_g_Op handle, iCC_g_Datatype type);

// For ICC_VERIFY. Each throws if the handle is null.
std::string_view label_of(iCC_g_Op handle);
const Signature& signature_of(iCC_g_Datatype type);

}  // namespace icc::core
