#include "benchmarks/collectives/expected.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <sstream>

namespace icc::bench {
namespace {

// A scrambled integer below 2^32, so that a sum over ranks is exact in any order.
double input_value(int rank, long position, int seed) {
  return static_cast<double>(scramble(rank, position, seed) >> 32U);
}

Expected sum_of_ranks(const Operands& operands, int first_rank, int end_rank) {
  return {{0, 0, operands.length, first_rank, end_rank}};
}

Expected own_block_of_sum(const Operands& operands, int first_rank, int end_rank) {
  return {{0, operands.blocks.starts[operands.rank], operands.own_count, first_rank, end_rank}};
}

// Block s comes from rank s, at position from(s) of its input.
template <typename Position>
Expected block_from_each_rank(const Operands& operands, Position from) {
  Expected ranges;
  for (int source = 0; source < operands.ranks; ++source) {
    ranges.push_back({operands.blocks.starts[source], from(source), operands.blocks.counts[source],
                      source, source + 1});
  }
  return ranges;
}

}  // namespace

namespace expected {

Expected barrier(const Operands& /*operands*/) { return {}; }

Expected bcast(const Operands& operands) {
  return operands.rank == kRoot ? Expected{} : sum_of_ranks(operands, kRoot, kRoot + 1);
}

Expected reduce(const Operands& operands) {
  return operands.rank == kRoot ? allreduce(operands) : Expected{};
}

Expected allreduce(const Operands& operands) { return sum_of_ranks(operands, 0, operands.ranks); }

Expected gather(const Operands& operands) {
  return operands.rank == kRoot ? allgather(operands) : Expected{};
}

Expected allgather(const Operands& operands) {
  return block_from_each_rank(operands, [](int /*source*/) { return 0L; });
}

Expected scatter(const Operands& operands) { return own_block_of_sum(operands, kRoot, kRoot + 1); }

Expected reduce_scatter(const Operands& operands) {
  return own_block_of_sum(operands, 0, operands.ranks);
}

Expected alltoall(const Operands& operands) {
  return block_from_each_rank(
      operands, [&](int /*source*/) { return operands.blocks.starts[operands.rank]; });
}

Expected alltoallv(const Operands& operands) {
  return block_from_each_rank(operands, [&](int source) {
    return Blocks(Partition::rotated, operands.length, source, operands.ranks)
        .starts[operands.rank];
  });
}

Expected scan(const Operands& operands) { return sum_of_ranks(operands, 0, operands.rank + 1); }

Expected exscan(const Operands& operands) {
  return operands.rank == 0 ? Expected{} : sum_of_ranks(operands, 0, operands.rank);
}

}  // namespace expected

std::uint64_t scramble(int rank, long position, int seed) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t bits = ((rank * kGoldenRatio + position) * kGoldenRatio) + seed;
  return (bits ^ (bits >> 32U)) * kGoldenRatio;
}

void prepare_check(const Operands& operands, int seed) {
  for (long i = 0; i < operands.length; ++i) {
    operands.input[i] = input_value(operands.rank, i, seed);
  }
  std::fill_n(operands.output, operands.length, std::numeric_limits<double>::quiet_NaN());
}

std::string find_wrong_element(const Operands& operands, const Expected& ranges, int seed) {
  for (const ExpectedRange& range : ranges) {
    for (long i = 0; i < range.count; ++i) {
      double sum = 0;
      for (int rank = range.first_rank; rank < range.end_rank; ++rank) {
        sum += input_value(rank, range.from + i, seed);
      }
      if (operands.output[range.to + i] == sum) continue;
      return describe_wrong_element(operands, range.to + i, sum);
    }
  }
  return {};
}

std::string describe_wrong_element(const Operands& operands, long position, double right) {
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::max_digits10);
  text << "on rank " << operands.rank << ", element " << position << " is "
       << operands.output[position] << " but should be " << right;
  return text.str();
}

}  // namespace icc::bench
