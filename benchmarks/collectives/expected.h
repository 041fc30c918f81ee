// What each collective must produce, worked out without communication.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "benchmarks/collectives/operands.h"

namespace icc::bench {

// output[to + i] is the sum of input[from + i] over the ranks [first_rank, end_rank).
struct ExpectedRange {
  long to;
  long from;
  long count;
  int first_rank;
  int end_rank;
};
using Expected = std::vector<ExpectedRange>;

namespace expected {
Expected barrier(const Operands& operands);
Expected bcast(const Operands& operands);
Expected reduce(const Operands& operands);
Expected allreduce(const Operands& operands);
Expected gather(const Operands& operands);
Expected allgather(const Operands& operands);
Expected scatter(const Operands& operands);
Expected reduce_scatter(const Operands& operands);
Expected alltoall(const Operands& operands);
Expected alltoallv(const Operands& operands);
Expected scan(const Operands& operands);
Expected exscan(const Operands& operands);
}  // namespace expected

// Bits that depend on all three.
std::uint64_t scramble(int rank, long position, int seed);

// Fills the input with values that depend on rank, position and seed, and spoils the output.
void prepare_check(const Operands& operands, int seed);

// Describes the first wrong element of the output. Empty if there is none.
std::string find_wrong_element(const Operands& operands, const Expected& ranges, int seed);

std::string describe_wrong_element(const Operands& operands, long position, double right);

}  // namespace icc::bench
