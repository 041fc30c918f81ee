#include "icc/backend/mixed_blocks.h"

#include <algorithm>

#include "icc/base/sizes.h"

namespace icc::core {

void MixedBlocks::clear() {
  blocks_.clear();
  packed_.clear();
  in_memory_.clear();
  all_packed_ = true;
}

void MixedBlocks::add(std::int64_t count, std::int64_t displacement, const HostType& type) {
  const std::int64_t length = bytes_of(count, type.size);
  blocks_.push_back({&type, length == 0 ? 0 : displacement});
  packed_.push_back({packed_.empty() ? 0 : bytes_of(packed_.back().end(), 1), length});
  in_memory_.push_back({length == 0 ? 0 : offset_of(displacement, 1) + type.first_byte, length});
  all_packed_ &= type.is_packed;
}

bool MixedBlocks::operator==(const MixedBlocks& other) const {
  return in_memory_ == other.in_memory_ &&
         ((all_packed_ && other.all_packed_) || blocks_ == other.blocks_);
}

// Calls visit(block, part of the block, bytes of `range` before that part).
template <typename Visit>
void MixedBlocks::for_each_part(Range range, Visit visit) const {
  auto block = std::ranges::upper_bound(packed_, range.offset, {}, &Range::end);
  for (std::int64_t at = range.offset; at < range.end(); ++block) {
    const std::int64_t length = std::min(block->end(), range.end()) - at;
    if (length == 0) continue;
    visit(blocks_[block - packed_.begin()], Range{at - block->offset, length}, at - range.offset);
    at += length;
  }
}

Runs MixedBlocks::first_runs(std::int64_t offset, std::int64_t length) const {
  const auto range = std::ranges::upper_bound(packed_, offset, {}, &Range::end);
  const Block& block = blocks_[range - packed_.begin()];
  Runs runs =
      block.type->first_runs(offset - range->offset, std::min(length, range->end() - offset));
  runs.displacement += block.displacement;
  return runs;
}

void MixedBlocks::pack(const std::byte* base, std::int64_t offset, std::int64_t length,
                       std::byte* packed) const {
  for_each_part({offset, length}, [&](const Block& block, Range part, std::int64_t before) {
    block.type->pack(displaced(base, block.displacement), part.offset, part.length,
                     packed + before);
  });
}

void MixedBlocks::unpack(std::byte* base, std::int64_t offset, std::int64_t length,
                         const std::byte* packed) const {
  for_each_part({offset, length}, [&](const Block& block, Range part, std::int64_t before) {
    block.type->unpack(displaced(base, block.displacement), part.offset, part.length,
                       packed + before);
  });
}

}  // namespace icc::core
