#include "icc/adjoint/host_window.h"

#include "icc/adjoint/data.h"
#include "icc/adjoint/errors.h"

namespace icc::ampi {
namespace {

// MPICH 4.0.2 over UCX rounds a base down to a multiple of 16, and then accesses the wrong bytes.
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
constexpr std::uintptr_t kBaseAlignment = 16;
#else
constexpr std::uintptr_t kBaseAlignment = 1;
#endif

}  // namespace

void HostWindow::create(const CommState& state, void* base, Exposure own, MPI_Info info) {
  const auto excess = reinterpret_cast<std::uintptr_t>(base) % kBaseAlignment;
  own.padding = own.size > 0 && own.unit > 0 ? static_cast<std::int64_t>(excess) : 0;
  check(MPI_Win_create(displaced(base, -own.padding), own.size + own.padding,
                       own.padding > 0 ? 1 : static_cast<int>(own.unit), info, state.host(),
                       &handle));
  exposures = state.comm().allgather(own);
}

MPI_Aint HostWindow::displacement(int target, MPI_Aint place) const {
  if (kBaseAlignment == 1 || target < 0 || target >= std::ssize(exposures)) return place;
  const Exposure& exposure = exposures[target];
  return exposure.padding > 0 ? exposure.padding + place * exposure.unit : place;
}

}  // namespace icc::ampi
