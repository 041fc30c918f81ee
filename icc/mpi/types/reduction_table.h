// The kernels of the predefined operators on the named types, for one quick look-up in each call.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>

#include "icc/mpi/types/datatype.h"
#include "icc/ops/reduction.h"

namespace icc::core {

// Hashed with linear probing. It is written once, together with the table of named types.
class ReductionTable {
 public:
  static constexpr int kIndexBits = 10;
  static constexpr std::size_t kSlots = 1 << kIndexBits;

  struct Slot {
    MPI_Op op{};
    MPI_Datatype type{};
    const Reduction* reduction = nullptr;
  };

  // The pair's slot, or the empty one where it would go.
  Slot& slot_for(MPI_Op op, MPI_Datatype type) {
    for (std::size_t index = index_for(bits_of(op) << 20 ^ bits_of(type), kIndexBits);;
         index = (index + 1) % kSlots) {
      Slot& slot = slots_[index];
      if ((slot.op == op && slot.type == type) || slot.reduction == nullptr) [[likely]]
        return slot;
    }
  }

 private:
  std::array<Slot, kSlots> slots_{};
};

extern ReductionTable reduction_table;

void fill_reduction_table();

}  // namespace icc::core
