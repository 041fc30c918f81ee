// A reduction with a user's operator. Each rank gets one block of all ranks' vectors and combines
// them in rank order, and the results are gathered. The moves are linear, and the operator's own
// arithmetic is recorded as any other, so it needs no adjoint rule. Each rank moves 2n elements.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "icc/adjoint/reducer.h"

namespace icc::ampi {

struct Operand {
  void* input;
  void* output;
  MPI_Datatype type;
};

// Has an address in `in` and in `inout` for each operand.
using Combine =
    std::function<void(std::span<void* const> in, std::span<void* const> inout, int count)>;

// The operands are the values alone, or the values and their tangents.
void reduce_by_user(const std::shared_ptr<CommState>& state, std::span<const Operand> operands,
                    int count, Root root, const Combine& combine);

}  // namespace icc::ampi
