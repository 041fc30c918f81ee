// Reduces with elements that are longer than a FIFO's slot, and so arrive in parts. Each part is
// unpacked straight to where the operator will read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/ops/operand_memory.h"
#include "icc/ops/user.h"
#include "icc/transport/payload.h"

namespace icc::core {

class Reassembly {
 public:
  // `part` is the next of the payload, within one element. It may lie past `limit`, up to which the
  // step may touch its buffers: two ranks that exchange in place would wait for each other
  // otherwise.
  void add(const Payload& payload, Range part, const std::byte* packed, std::int64_t limit);

  // Once the element at this offset is whole, and within the limit.
  void reduce(const Payload& payload, std::int64_t offset) const;

 private:
  ElementsAt place_for(const Payload& payload, Range element, std::int64_t limit);

  OperandMemory memory_;
  std::optional<Memory> spare_;
  ElementsAt element_;
};

}  // namespace icc::core
