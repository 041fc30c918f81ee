// What the steps of a running call work on, and how one piece of it is moved.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "icc/base/arena.h"
#include "icc/base/memory.h"
#include "icc/ops/copy.h"
#include "icc/ops/reduction.h"
#include "icc/ops/user.h"
#include "icc/schedule/schedule.h"

namespace icc::core {

// Its places and pieces count bytes.
class Operands {
 public:
  bool is_packed() const { return buffers[0].packer == nullptr && buffers[1].packer == nullptr; }

  const Memory& memory_of(Place place) const { return buffers[static_cast<int>(place.buffer)]; }

  // Null if the buffer has a packer.
  std::byte* address(Place place) const {
    return memory_of(place).packer != nullptr ? nullptr : packed_address(place);
  }

  void load(Place place, std::int64_t length, std::byte* packed) const {
    const Memory& memory = memory_of(place);
    if (memory.packer == nullptr) return copy_bytes(packed, packed_address(place), length);
    memory.packer->pack(memory.base, place.offset, length, packed);
  }

  // Stores what has arrived for a piece of a step, or reduces with it.
  void deliver(const Step& step, const Piece& piece, const std::byte* theirs) {
    if (step.action == Action::receive) return store(step, piece.to, piece.length, theirs);
    if (!is_packed()) return combine_with_gaps(step, piece, {theirs});
    combine(step, packed_address(piece.from), theirs, packed_address(piece.to), piece.length);
  }

  void reduce_into(const Step& step, const Piece& piece, std::byte* theirs) const {
    combine(step, packed_address(piece.from), theirs, theirs, piece.length);
  }

  // `theirs` is packed, unless the reduction has a layout.
  void combine_with_gaps(const Step& step, const Piece& piece, const ElementsAt& theirs);

  void copy(const Step& step, const Piece& piece) {
    if (memory_of(piece.from).packer != nullptr) return copy_from_packer(piece);
    store(step, piece.to, piece.length, packed_address(piece.from));
  }

  std::array<Memory, 3> buffers;  // By Buffer.
  Reduction reduction;
  Arena scratch;
  Arena packet;  // For one that the program's own operator is to reduce.

 private:
  std::byte* packed_address(Place place) const {
    return displaced(memory_of(place).base, place.offset);
  }

  void store(const Step& step, Place place, std::int64_t length, const std::byte* packed) const {
    const Memory& memory = memory_of(place);
    if (memory.packer != nullptr)
      return memory.packer->unpack(memory.base, place.offset, length, packed);
    copy_bytes(packed_address(place), packed, length, step.bypasses_cache);
  }

  // In the operand order that the step asks for.
  void combine(const Step& step, const std::byte* own, const std::byte* theirs, std::byte* out,
               std::int64_t bytes) const {
    reduction(step.peer_is_left ? theirs : own, step.peer_is_left ? own : theirs, out, bytes);
  }

  void copy_from_packer(const Piece& piece);

  Arena staging_;  // For buffers with a packer.
};

}  // namespace icc::core
