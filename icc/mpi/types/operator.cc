#include "icc/mpi/types/operator.h"

#include <algorithm>
#include <optional>

#include "icc/base/failure.h"
#include "icc/mpi/types/kernels.h"
#include "icc/ops/names.h"

namespace icc::core {

HostOperator::Unlisted::Unlisted(MPI_Op op, MPI_Datatype type, bool needs_hold) noexcept
    : op_(op), type_(type) {
  try {
    choose(needs_hold);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

HostOperator::Unlisted::~Unlisted() = default;

void HostOperator::Unlisted::choose(bool needs_hold) {
  if (is_null_operator(op_)) {
    throw Failure(Code::op_null,
                  "the operator is null; pass a predefined one or one from MPI_Op_create");
  }
  const HostType* const named = find_named(type_);
  const HostType& type = named != nullptr ? *named : unnamed_datatype(type_, &storage_);
  if (!is_user_operator(op_)) {
    const auto predefined = predefined_reduction(op_, type, type.meaning.value.family);
    if (!predefined) return;
    reduction_ = *predefined;
    if (reduction_.kernel == nullptr) use_host(type, true);
    return;
  }
  int commutes = 0;
  if (PMPI_Op_commutative(op_, &commutes) != MPI_SUCCESS) {
    throw Failure(Code::op_null, "the operator is invalid; pass one that has not been freed");
  }
  if (needs_hold) hold_.emplace(op_);
  use_host(type, commutes != 0);
}

std::string_view HostOperator::label() const {
  if (const std::optional<Operator> op = number_operator(op_)) return operator_label(*op);
  if (op_ == MPI_MINLOC) return "MPI_MINLOC";
  if (op_ == MPI_MAXLOC) return "MPI_MAXLOC";
  if (op_ == MPI_REPLACE) return "MPI_REPLACE";
  if (op_ == MPI_NO_OP) return "MPI_NO_OP";
  return user_operator_label(unlisted_.commutes());
}

void HostOperator::Unlisted::use_host(const HostType& type, bool commutative) {
  const bool has_gaps = !type.is_dense && type.size > 0;
  user_ = {.function = call_host,
           .context = this,
           .element_size = std::max<std::int64_t>(type.size, 1),
           .commutative = commutative,
           .layout = has_gaps ? &workspace_.emplace(type).layout() : nullptr};
  reduction_ = user_reduction(user_);
}

void HostOperator::Unlisted::call_host(const void* in, void* inout, std::int64_t count,
                                       const void* context) {
  const auto& self = *static_cast<const Unlisted*>(context);
  if (PMPI_Reduce_local(in, inout, static_cast<int>(count), self.type_, self.op_) != MPI_SUCCESS) {
    throw Failure(Code::op_null,
                  "the host MPI cannot apply the operator to the datatype; use MPI_Op_create");
  }
}

}  // namespace icc::core
