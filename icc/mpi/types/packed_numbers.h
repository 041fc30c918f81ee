// Which numbers the packed form of a datatype holds, in order.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "icc/mpi/types/number.h"

namespace icc::core {

struct PackedNumbers {
  struct Run {
    Number number;
    std::int64_t bytes;
  };

  std::vector<Run> runs;  // None is empty, and neighbours differ.
};

PackedNumbers packed_numbers_of(MPI_Datatype type);

}  // namespace icc::core
