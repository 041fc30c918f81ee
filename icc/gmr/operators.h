// MPI's predefined operators on its predefined types.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "icc/gmr/operand.h"

namespace icc::gmr {

void check_operator(MPI_Op op, const TypeFacts& element);

// Throws if the host gets this one wrong.
void check_host_operator(MPI_Op op, const TypeFacts& element);

// Sets inout[i] = in[i] op inout[i], for arrays of the element at any alignment.
void combine(MPI_Op op, const TypeFacts& element, const std::byte* in, std::byte* inout,
             std::int64_t count);

}  // namespace icc::gmr
