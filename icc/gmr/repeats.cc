#include "icc/gmr/repeats.h"

#include <algorithm>
#include <vector>

#include "icc/gmr/direct.h"

namespace icc::gmr {
namespace {

struct Block {
  std::int64_t offset;
  std::int64_t count;  // Of elements.
};

// In the order in which they travel.
std::vector<Block> blocks_of(const Operand& operand, const HostType& element) {
  std::vector<Block> blocks;
  std::int64_t skip = 0;  // What the next runs hold of an element that has begun.
  core::for_each_run(operand.type.map, [&](std::int64_t offset, std::int64_t bytes, int /*mark*/) {
    // A pair with padding may span two runs, and a run of such pairs is no array.
    const std::int64_t step = element.is_dense ? bytes : element.size;
    for (; skip < bytes; skip += step) blocks.push_back({offset + skip, step / element.size});
    skip -= bytes;
  });
  for (std::size_t each = blocks.size(), at = 0; at < each * (operand.count - 1); ++at)
    blocks.push_back({blocks[at].offset + operand.type.extent, blocks[at].count});
  return blocks;
}

bool any_overlap(std::vector<Block> blocks, const HostType& element) {
  if (!std::ranges::is_sorted(blocks, {}, &Block::offset))
    std::ranges::sort(blocks, {}, &Block::offset);
  return std::ranges::adjacent_find(blocks, [&](Block first, Block second) {
           return first.offset + (first.count - 1) * element.extent + element.true_extent >
                  second.offset;
         }) != blocks.end();
}

}  // namespace

bool accumulate_if_repeated(const Access& access,
                            const std::function<void(const Access&, std::int64_t)>& transfer,
                            const std::function<void()>& complete) {
  const HostType& element = *access.target.type.element;
  const std::vector<Block> blocks = blocks_of(access.target, element);
  if (!any_overlap(blocks, element)) return false;

  const std::int64_t bytes = packed_length(access.target);
  std::vector<std::byte> packed(bytes);
  std::vector<std::byte> sources(bytes / element.size * element.extent);
  std::vector<std::byte> results(sources.size());
  pack(access.source->type, access.source->buffer, bytes, packed.data());
  unpack(element, sources.data(), bytes, packed.data());
  std::int64_t done = 0;
  for (const Block block : blocks) {
    const int length = static_cast<int>(block.count);
    const Operand source{&sources[done], length, element};
    const Operand result{&results[done], length, element};
    const Operand target{nullptr, length, element};
    transfer(
        {&source, access.result != nullptr ? &result : nullptr, target, access.op, access.kernel},
        block.offset);
    done += length * element.extent;
  }
  complete();
  if (access.result != nullptr) {
    pack(element, results.data(), bytes, packed.data());
    unpack(access.result->type, access.result->buffer, bytes, packed.data());
  }
  return true;
}

}  // namespace icc::gmr
