// An MPI operator on an MPI datatype, as a reduction of packed elements.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>

#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/operator_hold.h"
#include "icc/mpi/types/workspace.h"
#include "icc/ops/reduction.h"
#include "icc/ops/user.h"

namespace icc::core {

// Serves one call, and must outlive it.
class HostOperator {
 public:
  // With threads, another may free the operator meanwhile.
  HostOperator(MPI_Op op, MPI_Datatype type, bool has_threads = false) noexcept;
  HostOperator(const HostOperator&) = delete;
  HostOperator& operator=(const HostOperator&) = delete;

  // False for a predefined operator that the standard does not define for the type.
  bool is_taken() const { return reduction_.kernel != nullptr || failure_; }

  // Only if taken. Throws Code::op_null, Code::datatype_null or Code::malloc.
  Reduction reduction() const {
    if (failure_) std::rethrow_exception(failure_);
    return reduction_;
  }

  std::string_view label() const;  // For ICC_VERIFY.

 private:
  struct Operands {
    explicit Operands(const HostType& type) : in(type), inout(type) {}

    Workspace in;
    Workspace inout;
  };

  void choose(bool has_threads);
  void use_host(bool commutative);
  void call_host(const void* in, void* inout, std::int64_t count) const;
  static void reduce_packed(const void* in, void* inout, std::int64_t count, const void* context);

  MPI_Op op_;
  MPI_Datatype type_;
  const HostType* datatype_ = nullptr;
  Reduction reduction_;
  UserOperator user_;
  std::unique_ptr<Operands> operands_;  // Null if packed elements have the type's own layout.
  std::optional<OperatorHold> hold_;
  std::exception_ptr failure_;
};

}  // namespace icc::core
