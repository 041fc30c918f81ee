#include "icc/operators.h"

#include <array>
#include <string>

#include "icc/errors.h"
#include "icc/ops/builtin.h"
#include "icc/ops/logical.h"
#include "icc/ops/user.h"

long iCC_g_F_TRUE = 1;
long iCC_g_F_FALSE = 0;

namespace icc::core {
namespace {

static_assert(sizeof(int) == 4 && sizeof(long) == 8, "counts and iCC_g_LONG are 64-bit");

struct Datatype : datatype_struct {
  Element element;
  const char* name;
  Signature signature{static_cast<std::uint64_t>(datatype_name), short_name(name)};
};

constinit std::array<Datatype, 7> datatypes = {{
    {{iCC_g_INTenum, sizeof(int)}, Element::int32, "iCC_g_INT"},
    {{iCC_g_LONGenum, sizeof(long)}, Element::int64, "iCC_g_LONG"},
    {{iCC_g_FLOATenum, sizeof(float)}, Element::float32, "iCC_g_FLOAT"},
    {{iCC_g_DOUBLEenum, sizeof(double)}, Element::float64, "iCC_g_DOUBLE"},
    {{iCC_g_BYTEenum, 1}, Element::uint8, "iCC_g_BYTE"},
    {{iCC_g_CHARenum, 1}, Element::int8, "iCC_g_CHAR"},
    {{iCC_g_LOGICALenum, sizeof(int)}, Element::int32, "iCC_g_LOGICAL"},
}};

constexpr Datatype& datatype(iCC_g_DATATYPE_NAME name) { return datatypes[name - iCC_g_INTenum]; }

// A set of datatypes has one bit for each.
constexpr unsigned only(iCC_g_DATATYPE_NAME name) { return 1U << name; }
constexpr unsigned kIntegers = only(iCC_g_INTenum) | only(iCC_g_LONGenum);

constexpr LogicalValues kLogicalValues = {&iCC_g_F_TRUE, &iCC_g_F_FALSE};

struct Op : op_struct {
  unsigned types = 0;
  Operator builtin = Operator::sum;
  UserOperator user{};  // Its function is null in a predefined operator.
};

constexpr Op predefined(iCC_g_Uop* function, iCC_g_DATATYPE_NAME name, Operator builtin) {
  const bool bitwise = builtin == Operator::band || builtin == Operator::bor;
  const unsigned types = name == iCC_g_INTenum ? kIntegers : only(name);
  return {{function, name, TRUE}, bitwise ? types | only(iCC_g_BYTEenum) : types, builtin};
}

[[noreturn, gnu::cold]] void refuse_pairing(const Op& op, const Datatype& type) {
  std::string allowed;
  for (const Datatype& candidate : datatypes) {
    if ((op.types & only(candidate.datatype_name)) == 0) continue;
    allowed += (allowed.empty() ? "" : " or ") + std::string(candidate.name);
  }
  fail(Code::datatype_mismatch,
       std::string("the operator is not for ") + type.name + "; use it with " + allowed);
}

Op& op_of(iCC_g_Op handle) {
  if (handle == nullptr) {
    fail(Code::op_null, "the operator is iCC_g_OP_NULL; pass one such as iCC_g_DSUM");
  }
  return static_cast<Op&>(*handle);
}

const Datatype& datatype_of(iCC_g_Datatype type) {
  if (type == nullptr) refuse_null_datatype();
  return static_cast<const Datatype&>(*type);
}

void call_user_function(const void* in, void* inout, std::int64_t count, const void* context) {
  const Op& op = *static_cast<const Op*>(context);
  long length = count;
  iCC_g_Datatype type = &datatype(op.datatype_name);
  op.uop(const_cast<void*>(in), inout, &length, &type);
}

// The body of iCC_dsum and its like. Without a type, the operator's own is meant.
void apply(const char* function, Op& op, const void* in, void* inout, const long* count,
           const iCC_g_Datatype* type) {
  guarded(function, [&] {
    const bool typed = type != nullptr && *type != nullptr;
    const Reduction reduction = reduction_of(&op, typed ? *type : &datatype(op.datatype_name));
    if (required(count, "count") <= 0) return;
    std::byte& right = required(static_cast<std::byte*>(inout), "inout");
    const std::byte& left = required(static_cast<const std::byte*>(in), "in");
    reduction.kernel(&left, &right, &right, *count, reduction.context);
  });
}

}  // namespace

void refuse_null_datatype() {
  fail(Code::datatype_null, "a datatype is iCC_g_DATATYPE_NULL; pass one such as iCC_g_DOUBLE");
}

std::string_view label_of(iCC_g_Op handle) {
  const Op& op = op_of(handle);
  return op.user.function != nullptr ? user_operator_label(op.user.commutative)
                                     : operator_label(op.builtin);
}

const Signature& signature_of(iCC_g_Datatype type) { return datatype_of(type).signature; }

Reduction reduction_of(iCC_g_Op handle, iCC_g_Datatype type) {
  const Datatype& elements = datatype_of(type);
  const Op& op = op_of(handle);
  if ((op.types & only(elements.datatype_name)) == 0) refuse_pairing(op, elements);
  if (op.user.function != nullptr) return user_reduction(op.user);
  if (op.builtin == Operator::land) return fortran_and(kLogicalValues);
  if (op.builtin == Operator::lor) return fortran_or(kLogicalValues);
  return *builtin_reduction(elements.element, op.builtin);
}

}  // namespace icc::core

using namespace icc::core;

constinit iCC_g_Datatype iCC_g_int_dtype = &datatype(iCC_g_INTenum);
constinit iCC_g_Datatype iCC_g_long_dtype = &datatype(iCC_g_LONGenum);
constinit iCC_g_Datatype iCC_g_float_dtype = &datatype(iCC_g_FLOATenum);
constinit iCC_g_Datatype iCC_g_double_dtype = &datatype(iCC_g_DOUBLEenum);
constinit iCC_g_Datatype iCC_g_byte_dtype = &datatype(iCC_g_BYTEenum);
constinit iCC_g_Datatype iCC_g_char_dtype = &datatype(iCC_g_CHARenum);
constinit iCC_g_Datatype iCC_g_logical_dtype = &datatype(iCC_g_LOGICALenum);

// Defines a predefined operator's handle and its function.
#define ICC_OPERATOR(handle, function, type, builtin)                                \
  static constinit Op function##_op = predefined(function, type, Operator::builtin); \
  constinit iCC_g_Op handle = &function##_op;                                        \
  void function(void* in, void* inout, long* count, iCC_g_Datatype* datatype) {      \
    apply(__func__, function##_op, in, inout, count, datatype);                      \
  }

ICC_OPERATOR(iCC_g_DMAX, iCC_dhigh, iCC_g_DOUBLEenum, max)
ICC_OPERATOR(iCC_g_DMIN, iCC_dlow, iCC_g_DOUBLEenum, min)
ICC_OPERATOR(iCC_g_DSUM, iCC_dsum, iCC_g_DOUBLEenum, sum)
ICC_OPERATOR(iCC_g_DPROD, iCC_dprod, iCC_g_DOUBLEenum, prod)
ICC_OPERATOR(iCC_g_SMAX, iCC_shigh, iCC_g_FLOATenum, max)
ICC_OPERATOR(iCC_g_SMIN, iCC_slow, iCC_g_FLOATenum, min)
ICC_OPERATOR(iCC_g_SSUM, iCC_ssum, iCC_g_FLOATenum, sum)
ICC_OPERATOR(iCC_g_SPROD, iCC_sprod, iCC_g_FLOATenum, prod)
ICC_OPERATOR(iCC_g_IMAX, iCC_ihigh, iCC_g_INTenum, max)
ICC_OPERATOR(iCC_g_IMIN, iCC_ilow, iCC_g_INTenum, min)
ICC_OPERATOR(iCC_g_ISUM, iCC_isum, iCC_g_INTenum, sum)
ICC_OPERATOR(iCC_g_IPROD, iCC_iprod, iCC_g_INTenum, prod)
ICC_OPERATOR(iCC_g_BAND, iCC_iand, iCC_g_INTenum, band)
ICC_OPERATOR(iCC_g_BOR, iCC_ior, iCC_g_INTenum, bor)
ICC_OPERATOR(iCC_g_LAND, iCC_land, iCC_g_LOGICALenum, land)
ICC_OPERATOR(iCC_g_LOR, iCC_lor, iCC_g_LOGICALenum, lor)

long iCC_g_Op_create(iCC_g_Uop* function, iCC_g_Datatype type, long commute, iCC_g_Op* op) {
  return guarded(__func__, [&] {
    if (function == nullptr) fail_null("the function");
    const iCC_g_DATATYPE_NAME name = datatype_of(type).datatype_name;
    iCC_g_Op& handle = required(op, "the result");
    const bool commutative = commute != FALSE;
    auto* made = new Op{{function, name, commutative ? TRUE : FALSE}, only(name)};
    made->user = {call_user_function, made, type->size, commutative};
    handle = made;
  });
}

long iCC_g_Op_free(iCC_g_Op* op) {
  return guarded(__func__, [&] {
    const Op& doomed = op_of(required(op, "the handle's address"));
    if (doomed.user.function == nullptr) {
      fail(Code::argument, "the operator is predefined; free only those from iCC_g_Op_create");
    }
    delete &doomed;
    *op = iCC_g_OP_NULL;
  });
}
