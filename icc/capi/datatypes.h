// What an iCC_g_Datatype points to.
#pragma once

#include <cstdint>
#include <span>

#include "iCC_group.h"
#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/base/type_signature.h"
#include "icc/ops/builtin.h"

namespace icc::core {

// The datatype_name of those that only the C++ interface has.
inline constexpr iCC_g_DATATYPE_NAME kUnnamed{};

struct Datatype : datatype_struct {
  static Memory memory_at(const void* address, Range /*used*/) { return address; }

  Element element;
  const char* name;
  Signature signature;
};

std::span<Datatype> named_datatypes();  // In the order of iCC_g_DATATYPE_NAME.

[[noreturn, gnu::cold]] void refuse_null_datatype();

inline const Datatype& datatype_of(iCC_g_Datatype type) {
  if (type == nullptr) refuse_null_datatype();
  return static_cast<const Datatype&>(*type);
}

inline std::int64_t size_of(iCC_g_Datatype type) { return datatype_of(type).size; }

}  // namespace icc::core
