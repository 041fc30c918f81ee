// A step's bytes as one stream, however they are scattered over the buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "icc/base/range.h"
#include "icc/schedule/schedule.h"
#include "icc/transport/operands.h"

namespace icc::core {

// A `part` is a range of the stream. For a reduce, it holds whole elements.
class Payload {
 public:
  Payload() = default;
  Payload(const Step& step, std::span<const Piece> pieces, Operands& operands)
      : step_(&step), pieces_(pieces), operands_(&operands) {}

  const Step& step() const { return *step_; }
  Operands& operands() const { return *operands_; }
  bool is_of_reduction() const { return operands_->reduction.kernel != nullptr; }
  bool is_contiguous() const {
    return (pieces_.empty() || pieces_.front().length == step_->length) && operands_->is_packed();
  }

  // The fewest bytes that can be delivered at once.
  std::int64_t grain() const { return operands_->reduction.element_size; }

  // Where a part is read or written, or null if it does not lie in one place.
  const std::byte* source(Range part) const { return locate(part, &Piece::from); }
  std::byte* destination(Range part) const { return locate(part, &Piece::to); }

  Piece piece_of(Range part) const;  // As much of it as lies in one piece, as an element does.

  void read(Range part, std::byte* packed) const;
  void deliver(Range part, const std::byte* packed) const;  // Stores it, or reduces with it.
  void reduce_into(Range part, std::byte* packed) const;    // And stores nothing. It has no gaps.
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
