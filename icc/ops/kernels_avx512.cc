// The kernels for AVX-512 (F, BW, DQ and VL).
#include "icc/ops/vector_kernels.h"

namespace icc::core {

constinit const KernelTable kAvx512Kernels = kVectorKernels<64>;

}  // namespace icc::core
