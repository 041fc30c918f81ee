// The kernels for AVX2 with F16C.
#include "icc/ops/vector_kernels.h"

namespace icc::core {

constinit const KernelTable kAvx2Kernels = kVectorKernels<32>;

}  // namespace icc::core
