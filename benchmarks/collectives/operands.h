// One rank's arguments to a collective: a vector of doubles, cut into a block for each rank.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/harness/options.h"

namespace icc::bench {

inline constexpr int kRoot = 0;

enum class Partition : std::uint8_t {
  no_data,
  whole,    // The vector is not cut.
  total,    // Not cut, and summed over all positions and ranks to one number.
  even,     // Equal blocks; a remainder is left out.
  uneven,   // Block r is in proportion to r + 1.
  rotated,  // Uneven, with rank s giving rank d the length of block s + d, and so getting as much.
};

struct Blocks {
  Blocks(Partition partition, long length, int rank, int ranks);

  std::vector<long> counts;
  std::vector<long> starts;
};

struct Buffers {
  explicit Buffers(std::int64_t bytes) : input(bytes / kElementBytes), output(input.size()) {}

  std::vector<double> input;
  std::vector<double> output;
};

struct Operands {
  Operands(Buffers& buffers, Partition partition, std::int64_t bytes, int own_rank, int rank_count);

  double* bcast_buffer() const { return rank == kRoot ? input : output; }

  double* input;
  double* output;
  int rank;
  int ranks;
  // The host MPI counts in int, and iCC in long.
  int length;
  Blocks blocks;
  int own_count;
  std::vector<int> host_counts;
  std::vector<int> host_starts;
};

}  // namespace icc::bench
