// Whether the host MPI may be handed buffers in a GPU's memory, which iCC cannot read.
#pragma once

namespace icc::core {

bool host_takes_gpu_buffers();  // In this process, after MPI_Init.

}  // namespace icc::core
