// Two temporary arrays in a datatype's own layout, as a user's operator expects its operands.
#pragma once

#include "icc/mpi/types/datatype.h"
#include "icc/ops/operand_memory.h"
#include "icc/ops/user.h"

namespace icc::core {

class Workspace {
 public:
  // Throws Code::malloc if the address space cannot hold two elements.
  explicit Workspace(const HostType& type);

  const OperandLayout& layout() const { return layout_; }

 private:
  OperandMemory memory_;
  OperandLayout layout_;
};

}  // namespace icc::core
