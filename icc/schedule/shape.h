// A collective call without its addresses: all that shapes its schedule on one communicator.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "icc/base/range.h"

namespace icc::core {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  reduce_scatter_block,
  reduce_scatter,
  alltoall,
  alltoallv,
  scan,
  exscan,
};

inline constexpr std::array<std::string_view, 16> kCollectiveNames = {"barrier",
                                                                      "bcast",
                                                                      "reduce",
                                                                      "allreduce",
                                                                      "gather",
                                                                      "gatherv",
                                                                      "scatter",
                                                                      "scatterv",
                                                                      "allgather",
                                                                      "allgatherv",
                                                                      "reduce_scatter_block",
                                                                      "reduce_scatter",
                                                                      "alltoall",
                                                                      "alltoallv",
                                                                      "scan",
                                                                      "exscan"};

constexpr std::string_view name_of(Collective collective) {
  return kCollectiveNames[static_cast<int>(collective)];
}

constexpr bool has_root(Collective collective) {
  using enum Collective;
  return collective == bcast || collective == reduce || collective == gather ||
         collective == gatherv || collective == scatter || collective == scatterv;
}

constexpr bool reduces(Collective collective) {
  using enum Collective;
  return collective == reduce || collective == allreduce || collective == reduce_scatter_block ||
         collective == reduce_scatter || collective == scan || collective == exscan;
}

constexpr bool has_equal_blocks(Collective collective) {
  using enum Collective;
  return collective == gather || collective == scatter || collective == allgather ||
         collective == reduce_scatter_block || collective == alltoall;
}

constexpr bool has_uneven_blocks(Collective collective) {
  using enum Collective;
  return collective == gatherv || collective == scatterv || collective == allgatherv ||
         collective == reduce_scatter || collective == alltoallv;
}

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

}  // namespace icc::core
