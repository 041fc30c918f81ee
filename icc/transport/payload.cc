#include "icc/transport/payload.h"

#include <algorithm>

namespace icc::core {
namespace {

std::int64_t repeat_at(const Piece& piece, std::int64_t offset) {
  return piece.repeats == 1 ? 0 : (offset - piece.start) / piece.length;
}

}  // namespace

const Piece* Payload::piece_at(std::int64_t offset) const {
  if (pieces_.size() == 1) return pieces_.data();
  return &*(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start) - 1);
}

Piece Payload::piece_of(Range part) const {
  const Piece& strided = *piece_at(part.offset);
  const Piece piece = strided.repeat(repeat_at(strided, part.offset));
  const std::int64_t skip = part.offset - piece.start;
  return {0, std::min(part.length, piece.length - skip), piece.from + skip, piece.to + skip};
}

// Visits the contiguous pieces cut down to `part`, with their starts counted from the part's.
template <typename Visit>
void Payload::for_each_piece(Range part, Visit visit) const {
  if (part.length == 0) return;
  const Piece* strided = piece_at(part.offset);
  std::int64_t repeat = repeat_at(*strided, part.offset);
  for (std::int64_t at = part.offset; at < part.end();) {
    const Piece piece = strided->repeat(repeat);
    const std::int64_t skip = at - piece.start;
    const std::int64_t length = std::min(piece.length - skip, part.end() - at);
    visit(Piece{at - part.offset, length, piece.from + skip, piece.to + skip});
    at += length;
    if (++repeat < strided->repeats) continue;
    ++strided;
    repeat = 0;
  }
}

std::byte* Payload::locate(Range part, Place Piece::*side) const {
  if (part.length == 0) return nullptr;
  const Piece piece = piece_of(part);
  return piece.length < part.length ? nullptr : operands_->address(piece.*side);
}

void Payload::read(Range part, std::byte* packed) const {
  for_each_piece(part, [&](const Piece& piece) {
    operands_->load(piece.from, piece.length, packed + piece.start);
  });
}

void Payload::deliver(Range part, const std::byte* packed) const {
  for_each_piece(
      part, [&](const Piece& piece) { operands_->deliver(*step_, piece, packed + piece.start); });
}

void Payload::reduce_into(Range part, std::byte* packed) const {
  for_each_piece(part, [&](const Piece& piece) {
    operands_->reduce_into(*step_, piece, packed + piece.start);
  });
}

void Payload::copy(Range part) const {
  if (step_->combines()) {
    return deliver(part, operands_->address({Buffer::scratch, step_->operand + part.offset}));
  }
  for_each_piece(part, [&](const Piece& piece) { operands_->copy(*step_, piece); });
}

}  // namespace icc::core
