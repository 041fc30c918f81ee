#include "icc/transport/shm/reassembly.h"

#include "icc/ops/copy.h"

namespace icc::core {

// The operator overwrites its right operand, so that one is best put where the result belongs.
ElementsAt Reassembly::place_for(const Payload& payload, Range element, std::int64_t limit) {
  const Piece piece = payload.piece_of(element);
  const Operands& operands = payload.operands();
  if (!payload.step().peer_is_left && piece.from != piece.to && element.end() <= limit) {
    const Memory& result = operands.memory_of(piece.to);
    if (result.packer == nullptr) return {operands.address(piece.to)};
    if (has_layout(operands.reduction)) return {result, piece.to.offset};
  }
  if (!spare_) spare_ = reserve_element(operands.reduction, memory_);
  return {*spare_, 0, true};
}

void Reassembly::add(const Payload& payload, Range part, const std::byte* packed,
                     std::int64_t limit) {
  const std::int64_t within = part.offset % payload.grain();
  if (within == 0) element_ = place_for(payload, {part.offset, payload.grain()}, limit);
  const Memory& to = element_.memory;
  if (to.packer == nullptr) return copy_bytes(to.base + within, packed, part.length);
  to.packer->unpack(to.base, element_.offset + within, part.length, packed);
}

void Reassembly::reduce(const Payload& payload, std::int64_t offset) const {
  const Range element{offset, payload.grain()};
  if (element_.memory.packer == nullptr) return payload.deliver(element, element_.memory.base);
  payload.operands().combine_with_gaps(payload.step(), payload.piece_of(element), element_);
}

}  // namespace icc::core
