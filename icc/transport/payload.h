// A step's bytes as one stream, however they are scattered over the buffers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "icc/base/arena.h"
#include "icc/base/memory.h"
#include "icc/base/range.h"
#include "icc/ops/reduction.h"
#include "icc/schedule/schedule.h"

namespace icc::core {

// What the steps of a running call work on.
struct Operands {
  std::array<Memory, 3> buffers;       // By Buffer.
  std::array<std::int64_t, 3> shifts;  // To the current chunk.
  Reduction reduction;
  Arena scratch;
  Arena staging;  // For buffers with a packer.
  Arena packet;   // For one that the program's own operator is to reduce.

  bool is_packed() const { return buffers[0].packer == nullptr && buffers[1].packer == nullptr; }

  // Null if the buffer has a packer.
  std::byte* address(Place place) const {
    const auto index = static_cast<int>(place.buffer);
    if (buffers[index].packer != nullptr) return nullptr;
    return displaced(buffers[index].base, shifts[index] + place.offset);
  }
};

// Reduces in the operand order that the step asks for.
inline void combine(const Reduction& reduction, const Step& step, const std::byte* own,
                    const std::byte* theirs, std::byte* out, std::int64_t bytes) {
  reduction(step.peer_is_left ? theirs : own, step.peer_is_left ? own : theirs, out, bytes);
}

// A `part` is a range of the stream. For a reduce, it holds whole elements.
class Payload {
 public:
  Payload() = default;
  Payload(const Step& step, std::span<const Piece> pieces, Operands& operands)
      : step_(&step), pieces_(pieces), operands_(&operands) {}

  const Step& step() const { return *step_; }
  Operands& operands() const { return *operands_; }
  bool is_of_reduction() const { return operands_->reduction.kernel != nullptr; }
  bool is_contiguous() const { return pieces_.size() <= 1 && operands_->is_packed(); }

  // The fewest bytes that can be delivered at once.
  std::int64_t grain() const { return operands_->reduction.element_size; }

  // Where a part is read or written, or null if it does not lie in one place.
  const std::byte* source(Range part) const { return locate(part, &Piece::from); }
  std::byte* destination(Range part) const { return locate(part, &Piece::to); }

  void read(Range part, std::byte* packed) const;
  void deliver(Range part, const std::byte* packed) const;  // Stores it, or reduces with it.
  void copy(Range part) const;

 private:
  const Piece* piece_at(std::int64_t offset) const;
  std::byte* locate(Range part, Place Piece::*side) const;

  template <typename Visit>
  void for_each_piece(Range part, Visit visit) const;

  const Step* step_ = nullptr;
  std::span<const Piece> pieces_;
  Operands* operands_ = nullptr;
};

}  // namespace icc::core
