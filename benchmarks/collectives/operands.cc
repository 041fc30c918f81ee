#include "benchmarks/collectives/operands.h"

#include <algorithm>
#include <numeric>

namespace icc::bench {

Blocks::Blocks(Partition partition, long length, int rank, int ranks)
    : counts(ranks, length / ranks), starts(ranks) {
  if (partition == Partition::uneven || partition == Partition::rotated) {
    const auto boundary = [&](long block) {
      return length * block / ranks * (block + 1) / (ranks + 1);
    };
    for (int block = 0; block < ranks; ++block) {
      counts[block] = boundary(block + 1) - boundary(block);
    }
  }
  if (partition == Partition::rotated)
    std::rotate(counts.begin(), counts.begin() + rank, counts.end());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0L);
}

Operands::Operands(Buffers& buffers, Partition partition, std::int64_t bytes, int own_rank,
                   int rank_count)
    : input(buffers.input.data()),
      output(buffers.output.data()),
      rank(own_rank),
      ranks(rank_count),
      length(static_cast<int>(bytes / kElementBytes)),
      blocks(partition, length, rank, ranks),
      own_count(static_cast<int>(blocks.counts[rank])),
      host_counts(blocks.counts.begin(), blocks.counts.end()),
      host_starts(blocks.starts.begin(), blocks.starts.end()) {}

}  // namespace icc::bench
