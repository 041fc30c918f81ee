#include "icc/capi/operators.h"

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "icc/capi/errors.h"
#include "icc/cpp/bridge.h"
#include "icc/ops/builtin.h"
#include "icc/ops/logical.h"
#include "icc/ops/names.h"
#include "icc/ops/user.h"

long iCC_g_F_TRUE = 1;
long iCC_g_F_FALSE = 0;

namespace icc::core {
namespace {

Datatype& datatype(iCC_g_DATATYPE_NAME name) { return named_datatypes()[name - iCC_g_INTenum]; }

// A set of datatypes has one bit for each.
constexpr unsigned only(iCC_g_DATATYPE_NAME name) { return 1U << name; }
constexpr unsigned kFixedWidth = only(iCC_g_INT8enum) | only(iCC_g_INT16enum) |
                                 only(iCC_g_UINT8enum) | only(iCC_g_UINT16enum) |
                                 only(iCC_g_UINT32enum) | only(iCC_g_UINT64enum);
constexpr unsigned kIntegers = only(iCC_g_INTenum) | only(iCC_g_LONGenum) | kFixedWidth;
constexpr unsigned kFloats =
    only(iCC_g_FLOATenum) | only(iCC_g_FLOAT16enum) | only(iCC_g_BFLOAT16enum);
constexpr unsigned kAnyType = ~0U;  // The C++ interface checks at compile time.

constexpr LogicalValues kLogicalValues = {&iCC_g_F_TRUE, &iCC_g_F_FALSE};

struct Op : op_struct {
  unsigned types = 0;
  Operator builtin = Operator::sum;
  UserOperator user{};  // Its function is null in a predefined operator.
};

// Its handle and each request that uses it are its owners.
struct UserOp : Op, std::enable_shared_from_this<UserOp> {
  ~UserOp() {
    if (closure.destroy != nullptr) closure.destroy(closure.state);
  }

  detail::Closure closure{};
  std::string_view label;
  std::shared_ptr<UserOp> handle;
};

void call_user_function(const void* in, void* inout, std::int64_t count, const void* context) {
  const Progress::Pause pause;
  const auto& op = *static_cast<const UserOp*>(context);
  if (op.uop == nullptr) return op.closure.apply(in, inout, count, op.closure.state);
  long length = count;
  iCC_g_Datatype type = &datatype(op.datatype_name);
  op.uop(const_cast<void*>(in), inout, &length, &type);
}

iCC_g_Op make_user_op(iCC_g_Uop* function, const detail::Closure& closure, const Datatype& type) {
  const auto op = std::make_shared<UserOp>();
  op->uop = function;
  op->datatype_name = type.datatype_name;
  op->commute = closure.commutative ? TRUE : FALSE;
  op->types = only(type.datatype_name);
  op->user = {call_user_function, op.get(), type.size, closure.commutative};
  op->closure = closure;
  op->label = user_operator_label(closure.commutative);
  op->handle = op;
  return op.get();
}

static_assert(static_cast<int>(detail::Operator::lxor) + 1 == kOperatorCount);

constinit std::array<Op, kOperatorCount> generic_ops = [] {
  std::array<Op, kOperatorCount> ops{};
  for (int index = 0; index < kOperatorCount; ++index) {
    ops[index] = {{nullptr, kUnnamed, TRUE}, kAnyType, static_cast<Operator>(index)};
  }
  return ops;
}();

constexpr Op predefined(iCC_g_Uop* function, iCC_g_DATATYPE_NAME name, Operator builtin) {
  const bool bitwise =
      builtin == Operator::band || builtin == Operator::bor || builtin == Operator::bxor;
  const unsigned types = name == iCC_g_INTenum     ? kIntegers
                         : name == iCC_g_FLOATenum ? kFloats
                                                   : only(name);
  return {{function, name, TRUE}, bitwise ? types | only(iCC_g_BYTEenum) : types, builtin};
}

[[noreturn, gnu::cold]] void refuse_pairing(const Op& op, const Datatype& type) {
  std::string allowed;
  for (const Datatype& candidate : named_datatypes()) {
    if ((op.types & only(candidate.datatype_name)) == 0) continue;
    // Of the many fixed-width integers, only a likely one is worth naming.
    const bool is_likely =
        candidate.element == type.element || candidate.datatype_name == op.datatype_name;
    if ((kFixedWidth & only(candidate.datatype_name)) != 0 && !is_likely) continue;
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

// The body of iCC_dsum and its like. Without a type, the operator's own is meant.
void apply(const char* function, Op& op, const void* in, void* inout, const long* count,
           const iCC_g_Datatype* type) {
  shielded(function, [&] {
    const bool typed = type != nullptr && *type != nullptr;
    const Reduction reduction = reduction_of(&op, typed ? *type : &datatype(op.datatype_name));
    if (required(count, "count") <= 0) return;
    std::byte& right = required(static_cast<std::byte*>(inout), "inout");
    const std::byte& left = required(static_cast<const std::byte*>(in), "in");
    reduction.kernel(&left, &right, &right, *count, reduction.context);
  });
}

}  // namespace

std::string_view label_of(iCC_g_Op handle) {
  const Op& op = op_of(handle);
  return op.user.function != nullptr ? static_cast<const UserOp&>(op).label
                                     : operator_label(op.builtin);
}

std::shared_ptr<const void> keep_alive(iCC_g_Op handle) {
  if (handle == nullptr || op_of(handle).user.function == nullptr) return nullptr;
  return static_cast<UserOp&>(op_of(handle)).shared_from_this();
}

Reduction reduction_of(iCC_g_Op handle, iCC_g_Datatype type) {
  const Datatype& elements = datatype_of(type);
  const Op& op = op_of(handle);
  if ((op.types & only(elements.datatype_name)) == 0) refuse_pairing(op, elements);
  if (op.user.function != nullptr) return user_reduction(op.user);
  if (op.datatype_name == iCC_g_LOGICALenum) {
    if (op.builtin == Operator::land) return fortran_and(kLogicalValues);
    return op.builtin == Operator::lor ? fortran_or(kLogicalValues) : fortran_xor(kLogicalValues);
  }
  return *builtin_reduction(elements.element, op.builtin);
}

}  // namespace icc::core

using namespace icc::core;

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
ICC_OPERATOR(iCC_g_BXOR, iCC_ixor, iCC_g_INTenum, bxor)
ICC_OPERATOR(iCC_g_LAND, iCC_land, iCC_g_LOGICALenum, land)
ICC_OPERATOR(iCC_g_LOR, iCC_lor, iCC_g_LOGICALenum, lor)
ICC_OPERATOR(iCC_g_LXOR, iCC_lxor, iCC_g_LOGICALenum, lxor)

long iCC_g_Op_create(iCC_g_Uop* function, iCC_g_Datatype type, long commute, iCC_g_Op* op) {
  return guarded(__func__, [&] {
    if (function == nullptr) fail_null("the function");
    const Datatype& elements = datatype_of(type);
    iCC_g_Op& handle = required(op, "the result");
    handle = make_user_op(function, {nullptr, nullptr, nullptr, commute != FALSE}, elements);
  });
}

long iCC_g_Op_free(iCC_g_Op* op) {
  return guarded(__func__, [&] {
    Op& doomed = op_of(required(op, "the handle's address"));
    if (doomed.user.function == nullptr) {
      fail(Code::argument, "the operator is predefined; free only those from iCC_g_Op_create");
    }
    std::exchange(static_cast<UserOp&>(doomed).handle, nullptr);
    *op = iCC_g_OP_NULL;
  });
}

iCC_g_Op iCC_detail_operator(icc::detail::Operator op) {
  return &generic_ops[static_cast<int>(op)];
}

long iCC_detail_closure(const icc::detail::Closure* closure, iCC_g_Datatype type, iCC_g_Op* op) {
  const long status = shielded("iCC_g_Op_create",
                               [&] { *op = make_user_op(nullptr, *closure, datatype_of(type)); });
  if (status != iCC_g_OK && closure->destroy != nullptr) closure->destroy(closure->state);
  return status;
}

void iCC_detail_label(iCC_g_Op op, const char* label) { static_cast<UserOp*>(op)->label = label; }
