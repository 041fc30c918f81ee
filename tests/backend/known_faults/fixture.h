// This folder tests inputs of the kinds that have broken other collective libraries.
// The suite AnyRanks suits any number of ranks, TwoRanks is for two, and Large needs 2 GiB a rank.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <numeric>
#include <vector>

#include "tests/support/host.h"

namespace icc::test::known_faults {

using Ints = std::vector<int>;

class Ranks : public testing::Test {
 protected:
  MPI_Comm world = MPI_COMM_WORLD;
  const int rank = world_rank();
  const int size = world_size();
  const int last = size - 1;
  const int triangle = size * (size + 1) / 2;  // The sum of rank + 1.
};
using AnyRanks = Ranks;
using TwoRanks = Ranks;
using Large = Ranks;

inline Ints count_up(int length) {
  Ints values(length);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
std::vector<T> allreduce(std::vector<T> values, MPI_Datatype type, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, op,
                MPI_COMM_WORLD);
  return values;
}

inline int sum(int value, MPI_Comm comm = MPI_COMM_WORLD) {
  int result = -1;
  MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, comm);
  return result;
}

inline MPI_Comm duplicate_world() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  host_wait(request);
  return copy;
}

}  // namespace icc::test::known_faults
