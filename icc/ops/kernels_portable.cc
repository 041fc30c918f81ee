// The kernels for any processor: SSE2 on x86-64, Neon on Arm.
#include "icc/ops/vector_kernels.h"

namespace icc::core {

constinit const KernelTable kPortableKernels = kVectorKernels<16>;

}  // namespace icc::core
