// The sides of a transfer.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "icc/mpi/types/bridged.h"

namespace icc::gmr {

using namespace bridged;

struct Operand {
  std::int64_t bytes() const { return count * type.size; }
  bool may_repeat() const {
    return !type.is_disjoint || (count > 1 && type.extent < type.true_extent);
  }

  std::byte* buffer;
  int count;
  const HostType& type;
};

// Sets target = source op target, after copying the target to the result.
struct Access {
  const Operand* source;  // Null for MPI_NO_OP.
  const Operand* result;  // Null if it is not wanted.
  const Operand& target;
  MPI_Op op;
  detail::Kernel kernel = nullptr;  // Of an operator that combines, once it has been checked.

  bool combines() const { return op != MPI_REPLACE && op != MPI_NO_OP; }

  // Whether all the operands are made of the same predefined type.
  bool is_uniform() const {
    const HostType* const element = target.type.element;
    return element != nullptr && (source == nullptr || source->type.element == element) &&
           (result == nullptr || result->type.element == element);
  }

  // Sets inout = in op inout, for packed elements at any alignment.
  void combine(const std::byte* in, std::byte* inout, std::int64_t bytes) const {
    kernel(in, inout, inout, bytes / target.type.element->size, target.type.element);
  }
};

}  // namespace icc::gmr
