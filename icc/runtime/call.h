// A collective call with its addresses.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "icc/base/memory.h"
#include "icc/ops/copy.h"
#include "icc/ops/reduction.h"
#include "icc/schedule/shape.h"

namespace icc::core {

enum class Side : std::uint8_t { input, output };

struct Call {
  Shape shape;  // What it says of the operator is taken from `reduction`.
  Memory input{};
  Memory output{};
  Reduction reduction{};

  // Old programs gather from, and scatter to, somewhere inside the buffer of all blocks. Such a
  // call runs in place, and the caller's own block moves before a gather, or after a scatter.
  struct OwnBlockMove {
    // Were this a constant, GCC would clear a whole Call by a slow string instruction.
    OwnBlockMove() {}  // NOLINT(modernize-use-equals-default)
    OwnBlockMove(void* destination, const void* source) : to(destination), from(source) {}

    void* to = nullptr;
    const void* from = nullptr;
  } own_block{};

  void begin() const { move_own_block(false); }
  void end() const { move_own_block(true); }
  void move_own_block(bool if_scatter) const {
    if (own_block.to == own_block.from) [[likely]]
      return;
    if ((family_of(shape.collective) == Collective::scatter) == if_scatter)
      std::memmove(own_block.to, own_block.from, shape.bytes);
  }

  // With one rank, a collective that has an input and a result copies the one to the other.
  [[gnu::always_inline]] void copy_alone() const {
    if (shape.in_place || shape.collective == Collective::bcast ||
        shape.collective == Collective::exscan)
      return;
    const Range from = shape.input_blocks.empty() ? Range{0, shape.bytes} : shape.input_blocks[0];
    const std::int64_t to = shape.output_blocks.empty() ? 0 : shape.output_blocks[0].offset;
    copy_bytes(displaced(output.base, to), displaced(input.base, from.offset), from.length,
               is_too_long_for_cache(from.length));
  }

  bool is_packed() const { return input.packer == nullptr && output.packer == nullptr; }
  Memory& buffer(Side side) { return side == Side::input ? input : output; }
  std::span<const Range>& blocks(Side side) {
    return side == Side::input ? shape.input_blocks : shape.output_blocks;
  }

  void adopt_operator() {
    shape.commutative = reduction.commutative;
    shape.exact = reduction.exact;
    shape.element_size = reduction.element_size;
  }
};

}  // namespace icc::core
