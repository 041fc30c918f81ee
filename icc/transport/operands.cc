#include "icc/transport/operands.h"

#include <algorithm>

#include "icc/ops/repack.h"

namespace icc::core {
namespace {

constexpr std::int64_t kStagingBytes = 16 << 10;

}  // namespace

void Operands::combine_with_gaps(const Step& step, const Piece& piece, const ElementsAt& theirs) {
  const ElementsAt own{memory_of(piece.from), piece.from.offset};
  if (reduce_in_layout(reduction, step.peer_is_left ? theirs : own,
                       step.peer_is_left ? own : theirs, {memory_of(piece.to), piece.to.offset},
                       piece.length)) {
    return;
  }
  const std::int64_t element = reduction.element_size;
  const std::int64_t most = std::max(element, kStagingBytes / element * element);
  std::byte* const staged = staging_.reserve(most);
  for (std::int64_t at = 0; at < piece.length; at += most) {
    const std::int64_t length = std::min(most, piece.length - at);
    load(piece.from + at, length, staged);
    combine(step, staged, theirs.memory.base + at, staged, length);
    store({.action = Action::copy}, piece.to + at, length, staged);
  }
}

void Operands::copy_from_packer(const Piece& piece) {
  if (std::byte* const to = address(piece.to)) return load(piece.from, piece.length, to);
  repack(memory_of(piece.to), piece.to.offset, memory_of(piece.from), piece.from.offset,
         piece.length);
}

}  // namespace icc::core
