#include "icc/transport/payload.h"

#include <algorithm>

#include "icc/ops/copy.h"

namespace icc::core {
namespace {

constexpr std::int64_t kStagingBytes = 16 << 10;

void load(const Operands& operands, Place place, std::int64_t length, std::byte* packed) {
  const auto index = static_cast<int>(place.buffer);
  const Memory& memory = operands.buffers[index];
  if (memory.packer == nullptr) {
    copy_bytes(packed, operands.address(place), length);
  } else {
    memory.packer->pack(memory.base, operands.shifts[index] + place.offset, length, packed);
  }
}

void store(const Operands& operands, Place place, std::int64_t length, const std::byte* packed,
           bool bypass_cache = false) {
  const auto index = static_cast<int>(place.buffer);
  const Memory& memory = operands.buffers[index];
  if (memory.packer != nullptr) {
    memory.packer->unpack(memory.base, operands.shifts[index] + place.offset, length, packed);
  } else {
    copy_bytes(operands.address(place), packed, length, bypass_cache);
  }
}

bool outgrows_cache(const Step& step) { return step.bytes >= kTooLongForCache && !step.trailed; }

// Takes a piece through the staging area bit by bit, and lets change(staged, bit) alter it there.
template <typename Change>
void stage(Operands& operands, const Piece& piece, Change change) {
  const std::int64_t element = operands.reduction.element_size;
  const std::int64_t most = std::max(element, kStagingBytes / element * element);
  std::byte* const staged = operands.staging.reserve(most);
  for (std::int64_t at = 0; at < piece.length; at += most) {
    const Range bit{at, std::min(most, piece.length - at)};
    load(operands, piece.from + at, bit.length, staged);
    change(staged, bit);
    store(operands, piece.to + at, bit.length, staged);
  }
}

}  // namespace

const Piece* Payload::piece_at(std::int64_t offset) const {
  if (pieces_.size() == 1) return pieces_.data();
  return &*(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start) - 1);
}

// Visits the pieces cut down to `part`, with their starts counted from the part's.
template <typename Visit>
void Payload::for_each_piece(Range part, Visit visit) const {
  if (part.length == 0) return;
  const Piece* piece = piece_at(part.offset);
  for (std::int64_t at = part.offset; at < part.end(); ++piece) {
    const std::int64_t skip = at - piece->start;
    const std::int64_t length = std::min(piece->length - skip, part.end() - at);
    visit(Piece{at - part.offset, length, piece->from + skip, piece->to + skip});
    at += length;
  }
}

std::byte* Payload::locate(Range part, Place Piece::*side) const {
  if (part.length == 0) return nullptr;
  const Piece& piece = *piece_at(part.offset);
  if (part.end() > piece.start + piece.length) return nullptr;
  return operands_->address(piece.*side + (part.offset - piece.start));
}

void Payload::read(Range part, std::byte* packed) const {
  for_each_piece(part, [&](const Piece& piece) {
    load(*operands_, piece.from, piece.length, packed + piece.start);
  });
}

void Payload::deliver(Range part, const std::byte* packed) const {
  const Reduction& reduction = operands_->reduction;
  for_each_piece(part, [&](const Piece& piece) {
    const std::byte* const theirs = packed + piece.start;
    if (step_->action == Action::receive) {
      store(*operands_, piece.to, piece.length, theirs, outgrows_cache(*step_));
    } else if (operands_->is_packed()) {
      combine(reduction, *step_, operands_->address(piece.from), theirs,
              operands_->address(piece.to), piece.length);
    } else {
      stage(*operands_, piece, [&](std::byte* staged, Range bit) {
        combine(reduction, *step_, staged, theirs + bit.offset, staged, bit.length);
      });
    }
  });
}

void Payload::copy(Range part) const {
  if (step_->combines()) {
    return deliver(part, operands_->address({Buffer::scratch, step_->operand + part.offset}));
  }
  for_each_piece(part, [&](const Piece& piece) {
    if (const std::byte* const from = operands_->address(piece.from)) {
      store(*operands_, piece.to, piece.length, from, outgrows_cache(*step_));
    } else if (std::byte* const to = operands_->address(piece.to)) {
      load(*operands_, piece.from, piece.length, to);
    } else {
      stage(*operands_, piece, [](std::byte*, Range) {});
    }
  });
}

}  // namespace icc::core
