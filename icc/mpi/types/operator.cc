#include "icc/mpi/types/operator.h"

#include <algorithm>
#include <optional>

#include "icc/base/failure.h"
#include "icc/mpi/types/kernels.h"
#include "icc/ops/names.h"

namespace icc::core {

HostOperator::HostOperator(MPI_Op op, MPI_Datatype type, bool has_threads) noexcept
    : op_(op), type_(type) {
  try {
    choose(has_threads);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void HostOperator::choose(bool has_threads) {
  if (op_ == MPI_OP_NULL || op_ == MPI_Op{}) {
    throw Failure(Code::op_null,
                  "the operator is null; pass a predefined one or one from MPI_Op_create");
  }
  datatype_ = &host_type_of(type_);
  bool commutative = true;
  if (const auto predefined =
          predefined_reduction(op_, *datatype_, datatype_->meaning.value.family)) {
    reduction_ = *predefined;
  } else if (number_operator(op_) || op_ == MPI_MINLOC || op_ == MPI_MAXLOC || op_ == MPI_REPLACE ||
             op_ == MPI_NO_OP) {
    return;
  } else {
    int commutes = 0;
    if (PMPI_Op_commutative(op_, &commutes) != MPI_SUCCESS) {
      throw Failure(Code::op_null, "the operator is invalid; pass one that has not been freed");
    }
    commutative = commutes != 0;
    if (has_threads) hold_.emplace(op_);
  }
  if (reduction_.kernel == nullptr) use_host(commutative);
}

std::string_view HostOperator::label() const {
  if (const std::optional<Operator> op = number_operator(op_)) return operator_label(*op);
  if (op_ == MPI_MINLOC) return "MPI_MINLOC";
  if (op_ == MPI_MAXLOC) return "MPI_MAXLOC";
  if (op_ == MPI_REPLACE) return "MPI_REPLACE";
  if (op_ == MPI_NO_OP) return "MPI_NO_OP";
  return user_operator_label(reduction_.commutative);
}

void HostOperator::use_host(bool commutative) {
  if (!datatype_->is_dense) operands_ = std::make_unique<Operands>(*datatype_);
  user_ = {.function = reduce_packed,
           .context = this,
           .element_size = std::max<std::int64_t>(datatype_->size, 1),
           .commutative = commutative};
  reduction_ = user_reduction(user_);
}

void HostOperator::call_host(const void* in, void* inout, std::int64_t count) const {
  if (PMPI_Reduce_local(in, inout, static_cast<int>(count), type_, op_) != MPI_SUCCESS) {
    throw Failure(Code::op_null,
                  "the host MPI cannot apply the operator to the datatype; use MPI_Op_create");
  }
}

void HostOperator::reduce_packed(const void* in, void* inout, std::int64_t count,
                                 const void* context) {
  const auto& self = *static_cast<const HostOperator*>(context);
  if (self.operands_ == nullptr) return self.call_host(in, inout, count);
  const HostType& type = *self.datatype_;
  std::byte* left = self.operands_->in.base();
  std::byte* right = self.operands_->inout.base();
  const std::int64_t capacity = self.operands_->in.capacity();
  for (std::int64_t done = 0; done < count; done += capacity) {
    const std::int64_t batch = std::min(capacity, count - done);
    const std::int64_t bytes = batch * type.size;
    std::byte* result = static_cast<std::byte*>(inout) + done * type.size;
    type.unpack(left, 0, bytes, static_cast<const std::byte*>(in) + done * type.size);
    type.unpack(right, 0, bytes, result);
    self.call_host(left, right, batch);
    type.pack(right, 0, bytes, result);
  }
}

}  // namespace icc::core
