#include "icc/transport/operands.h"

#include <algorithm>

#include "icc/base/range.h"

namespace icc::core {
namespace {

constexpr std::int64_t kStagingBytes = 16 << 10;

}  // namespace

// Takes a piece through the staging area bit by bit, and lets change(staged, bit) alter it there.
template <typename Change>
void Operands::stage(const Piece& piece, Change change) {
  const std::int64_t element = reduction.element_size;
  const std::int64_t most = std::max(element, kStagingBytes / element * element);
  std::byte* const staged = staging_.reserve(most);
  for (std::int64_t at = 0; at < piece.length; at += most) {
    const Range bit{at, std::min(most, piece.length - at)};
    load(piece.from + at, bit.length, staged);
    change(staged, bit);
    store({.action = Action::copy}, piece.to + at, bit.length, staged);
  }
}

void Operands::combine_with_gaps(const Step& step, const Piece& piece, const ElementsAt& theirs) {
  const ElementsAt own{memory_of(piece.from), piece.from.offset};
  if (reduce_in_layout(reduction, step.peer_is_left ? theirs : own,
                       step.peer_is_left ? own : theirs, {memory_of(piece.to), piece.to.offset},
                       piece.length)) {
    return;
  }
  stage(piece, [&](std::byte* staged, Range bit) {
    combine(step, staged, theirs.memory.base + bit.offset, staged, bit.length);
  });
}

void Operands::copy_from_packer(const Piece& piece) {
  if (std::byte* const to = address(piece.to)) return load(piece.from, piece.length, to);
  stage(piece, [](std::byte*, Range) {});
}

}  // namespace icc::core
