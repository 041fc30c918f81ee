// What a CallBuilder needs to know of the C interface.
#pragma once

#include "iCC_group.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/errors.h"
#include "icc/capi/operators.h"
#include "icc/runtime/call_builder.h"

namespace icc::core {

struct CArguments {
  using Type = Datatype;
  using View = BufferView<Type>;
  static constexpr const char* kInPlace = "iCC_g_IN_PLACE";
  static constexpr Code kMisplaced = Code::argument;

  static bool is_in_place(const void* address) { return address == iCC_g_IN_PLACE; }
  static const Type& resolve(iCC_g_Datatype handle) { return datatype_of(handle); }
  static const Signature& signature(iCC_g_Datatype handle) { return datatype_of(handle).signature; }
  static void check_arrays(const long* counts, bool /*has_displacements*/) {
    if (counts == nullptr) fail(Code::null, "the counts are null; pass one for each rank");
  }

  void set_operator(Call& call, Labels* labels) const {
    call.reduction = reduction_of(op, type);
    if (labels != nullptr) [[unlikely]]
      labels->operation = label_of(op);
  }

  static void reconcile(Call& call, const View& input, const View& output) {
    check_own_block(input.own.length, output.own.length);
    if (input.address == output.address ||
        overlap(addresses_of(call.input, input.hull), addresses_of(call.output, output.hull)))
      resolve_overlap(call, input, output);
  }
  static void resolve_overlap(Call& call, View input, View output);

  iCC_g_Op op = nullptr;  // These two are null unless the call reduces.
  iCC_g_Datatype type = nullptr;
};

}  // namespace icc::core
