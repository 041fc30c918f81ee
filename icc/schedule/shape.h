// A collective call without its addresses: all that picks its plan and binds it to bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "icc/base/range.h"
#include "icc/schedule/traits.h"

namespace icc::core {

// Lengths and offsets are in bytes. What MPI ignores on this rank is left at its default.
struct Shape {
  Collective collective = Collective::barrier;

  // As MPI_IN_PLACE: only the output buffer is used, except in scatter(v), where only the input is.
  // A bcast is always in place, in the output buffer, whatever this says.
  bool in_place = false;

  // Of a reduction. Data movement counts in bytes, as types may differ between ranks.
  bool commutative = true;
  bool exact = false;
  std::int64_t element_size = 1;

  int root = 0;

  // The vector of bcast, reduce, allreduce and the scans. One block of gather, scatter, allgather,
  // reduce_scatter_block and alltoall. The caller's own block of gatherv, scatterv and allgatherv.
  std::int64_t bytes = 0;

  // Each rank's block in the input of scatterv (at the root), reduce_scatter and alltoallv (unless
  // in place), and in the output of gatherv (at the root), allgatherv and alltoallv.
  std::span<const Range> input_blocks{};
  std::span<const Range> output_blocks{};

  bool operator==(const Shape& other) const {
    return bytes == other.bytes && collective == other.collective && root == other.root &&
           in_place == other.in_place && commutative == other.commutative && exact == other.exact &&
           element_size == other.element_size &&
           std::ranges::equal(input_blocks, other.input_blocks) &&
           std::ranges::equal(output_blocks, other.output_blocks);
  }
};

inline std::int64_t length_of(std::span<const Range> blocks) {
  std::int64_t total = 0;
  for (const Range block : blocks) total += block.length;
  return total;
}

// Of the whole vector, or 0 where the ranks do not all know that.
inline std::int64_t shared_bytes(const Shape& shape, int ranks) {
  const Traits& traits = traits_of(shape.collective);
  if (traits.blocks == BlockSizes::none) return shape.bytes;
  if (traits.blocks == BlockSizes::equal) return shape.bytes * ranks;
  return traits.shares_sizes ? length_of(shape.input_blocks) + length_of(shape.output_blocks) : 0;
}

// Of the whole vector, as far as this rank knows it.
inline std::int64_t known_bytes(const Shape& shape, int ranks) {
  if (traits_of(shape.collective).shares_sizes) return shared_bytes(shape, ranks);
  const auto blocks = shape.output_blocks.empty() ? shape.input_blocks : shape.output_blocks;
  return blocks.empty() ? shape.bytes : length_of(blocks);
}

}  // namespace icc::core
