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
#include "icc/mpi/types/reduction_table.h"
#include "icc/mpi/types/workspace.h"
#include "icc/ops/reduction.h"
#include "icc/ops/user.h"

namespace icc::core {

// Serves one call, and must outlive it.
class HostOperator {
 public:
  // A hold is for a call during which the program may free the operator.
  HostOperator(MPI_Op op, MPI_Datatype type, bool needs_hold = false) noexcept
      : op_(op), listed_(reduction_table.slot_for(op, type).reduction) {
    if (listed_ == nullptr) [[unlikely]]
      std::construct_at(&unlisted_, op, type, needs_hold);
  }
  ~HostOperator() {
    if (listed_ == nullptr) [[unlikely]]
      std::destroy_at(&unlisted_);
  }
  HostOperator(const HostOperator&) = delete;
  HostOperator& operator=(const HostOperator&) = delete;

  // False for a predefined operator that the standard does not define for the type.
  bool is_taken() const { return listed_ != nullptr || unlisted_.is_taken(); }

  // Only if taken. Throws Code::op_null, Code::datatype_null or Code::malloc.
  const Reduction& reduction() const {
    return listed_ != nullptr ? *listed_ : unlisted_.reduction();
  }

  bool calls_host() const { return listed_ == nullptr && unlisted_.calls_host(); }

  std::string_view label() const;  // For ICC_VERIFY.

 private:
  // What the table of reductions lacks: users' operators, unnamed types and mistakes.
  class Unlisted {
   public:
    Unlisted(MPI_Op op, MPI_Datatype type, bool needs_hold) noexcept;
    ~Unlisted();
    Unlisted(const Unlisted&) = delete;
    Unlisted& operator=(const Unlisted&) = delete;

    bool is_taken() const { return reduction_.kernel != nullptr || failure_; }
    bool calls_host() const { return reduction_.calls_program; }
    bool commutes() const { return reduction_.commutative; }
    const Reduction& reduction() const {
      if (failure_) std::rethrow_exception(failure_);
      return reduction_;
    }

   private:
    void choose(bool needs_hold);
    void use_host(const HostType& type, bool commutative);
    static void call_host(const void* in, void* inout, std::int64_t count, const void* context);

    MPI_Op op_;
    MPI_Datatype type_;
    Reduction reduction_;
    UserOperator user_;
    std::optional<Workspace> workspace_;  // Empty if packed elements have the type's own layout.
    std::optional<OperatorHold> hold_;
    std::exception_ptr failure_;
    TypeStorage storage_;
  };

  MPI_Op op_;
  const Reduction* listed_;
  union {
    Unlisted unlisted_;  // Alive just if `listed_` is null.
  };
};

}  // namespace icc::core
