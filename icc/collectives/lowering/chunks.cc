#include "icc/collectives/lowering/chunks.h"

#include <algorithm>

#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {
namespace {

// However many ranks there are, a chunk of a block is not so small that latency rules.
constexpr int kMostBlocksPerChunk = 32;

// Of the vector or of each block, as far as all ranks know them.
std::vector<std::int64_t> shared_lengths(const Shape& shape, int ranks) {
  const Traits& traits = traits_of(shape.collective);
  std::vector<std::int64_t> lengths;
  if (!traits.shares_sizes || traits.flow == Flow::none) return lengths;
  if (traits.blocks != BlockSizes::uneven) {
    lengths.assign(traits.blocks == BlockSizes::equal ? ranks : 1, shape.bytes);
    return lengths;
  }
  for (const Range block :
       traits.blocks_in == BlocksIn::input ? shape.input_blocks : shape.output_blocks) {
    lengths.push_back(block.length);
  }
  return lengths;
}

}  // namespace

std::vector<Chunks> chunks_of(const Shape& shape, int ranks, const Algorithm& algorithm,
                              std::int64_t chunk_bytes) {
  if (!reduces(shape.collective) && !algorithm.needs_scratch) return {{kEverything}};
  // An allreduce that works in its output has chunks only to keep the cache warm.
  if (shape.collective == Collective::allreduce && !algorithm.needs_scratch) {
    chunk_bytes *= std::max(1, ranks / 4);
  }

  std::vector<std::int64_t> lengths = shared_lengths(shape, ranks);
  std::vector<Chunks> chunks;
  for (std::int64_t done = 0;;) {
    std::erase_if(lengths, [&](std::int64_t length) { return length <= done; });
    if (lengths.empty()) break;
    const auto sharers = std::min<std::int64_t>(std::ssize(lengths), kMostBlocksPerChunk);
    const std::int64_t elements = chunk_bytes / sharers / shape.element_size;
    const std::int64_t window = std::max<std::int64_t>(1, elements) * shape.element_size;
    const std::int64_t full = (std::ranges::min(lengths) - done) / window;
    chunks.push_back({{done, window}, std::max<std::int64_t>(1, full)});
    done += window * chunks.back().repeats;
  }
  if (chunks.empty()) chunks.push_back({kEverything});
  return chunks;
}

std::int64_t shared_bytes(const Shape& shape, int ranks, Range window) {
  std::int64_t total = 0;
  for (const std::int64_t length : shared_lengths(shape, ranks)) {
    total += std::clamp<std::int64_t>(length - window.offset, 0, window.length);
  }
  return total;
}

}  // namespace icc::core
