#include "icc/collectives/lowering/chunks.h"

#include <algorithm>

#include "icc/collectives/lowering/buffer_map.h"

namespace icc::core {
namespace {

// However many ranks there are, a chunk of a block is not so small that latency rules.
constexpr int kMostBlocksPerChunk = 32;

// Of the vector or of each block, as far as all ranks know them.
std::vector<std::int64_t> shared_lengths(const Shape& shape, int ranks) {
  using enum Collective;
  std::vector<std::int64_t> lengths;
  switch (shape.collective) {
    case barrier:
    case gatherv:
    case scatterv:
    case alltoallv:
      return lengths;
    case allgatherv:
    case reduce_scatter:
      for (const Range block :
           shape.collective == allgatherv ? shape.output_blocks : shape.input_blocks) {
        lengths.push_back(block.length);
      }
      return lengths;
    case gather:
    case scatter:
    case allgather:
    case reduce_scatter_block:
    case alltoall:
      lengths.assign(ranks, shape.bytes);
      return lengths;
    default:
      return {shape.bytes};
  }
}

}  // namespace

std::vector<Chunks> chunks_of(const Shape& shape, int ranks, const Algorithm& algorithm,
                              std::int64_t chunk_bytes) {
  if (!reduces(shape.collective) && !algorithm.relays_blocks) return {{kEverything}};
  // An allreduce works in its output and needs no scratch. Its chunks only keep the cache warm.
  if (shape.collective == Collective::allreduce) chunk_bytes *= std::max(1, ranks / 4);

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
