// A reduction with a user's operator. Each rank gets one block of all ranks' vectors and combines
// them in rank order, and the results are gathered. The moves are linear, and the operator's own
// arithmetic is recorded as any other, so it needs no adjoint rule. Each rank moves 2n elements.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "icc/adjoint/movement.h"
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

// How the vectors are shared out, and the two moves.
class Slices {
 public:
  Slices(const Communicator& comm, int count, Root root);

  int own_count() const { return counts_[rank_]; }
  TypedBlocks of_input(const Operand& operand) const { return of(operand.input, operand.type); }
  TypedBlocks of_output(const Operand& operand) const;

  Exchange spreading() const { return {Collective::alltoallv}; }
  Exchange collecting() const {
    return {root_ ? Collective::gatherv : Collective::allgatherv, root_.value_or(0)};
  }

 private:
  TypedBlocks of(void* buffer, MPI_Datatype type) const;

  int rank_;
  Root root_;
  std::vector<int> counts_;
  std::vector<int> starts_;
};

// The operands are the values alone, or the values and their tangents.
void reduce_by_user(const std::shared_ptr<CommState>& state, std::span<const Operand> operands,
                    int count, Root root, const Combine& combine);

}  // namespace icc::ampi
