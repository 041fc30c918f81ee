// The forms of a reduction.
#pragma once

#include <memory>

#include "ampi/tangent.h"
#include "icc/adjoint/data.h"
#include "icc/adjoint/user_reduction.h"

namespace icc::ampi {

// One call, whose operands are passed to its functions.
struct ReduceArguments {
  bool gets_result() const { return !root || *root == state->comm().rank(); }

  // Checks it, and gives it its real input if it is in place.
  Operand checked(Operand operand) const {
    if (root) state->check_root(*root);
    if (operand.input == MPI_IN_PLACE && gets_result()) operand.input = operand.output;
    Typed{operand.input, count, operand.type}.bytes();
    if (gets_result()) Typed{operand.output, count, operand.type}.bytes();
    return operand;
  }

  void of_passives(Operand operand) const;
  void of_actives(Operand operand) const;
  void of_actives_by_user(Operand operand) const;
  void of_tangents(Operand values, Operand tangents, TLM_userFunctionF* derivative) const;
  template <typename Number>
  void of_tangents_as(Operand values, Operand tangents) const;

  const std::shared_ptr<CommState>& state;
  int count;
  MPI_Op op;
  Root root;
};

[[noreturn]] void refuse_passive_fields();  // In the type of a predefined operator.

}  // namespace icc::ampi
