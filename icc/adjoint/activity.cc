#include "icc/adjoint/activity.h"

#include "icc/adjoint/errors.h"

namespace icc::ampi {

void Activity::open(MPI_Comm comm) {
  check(MPI_Win_create(&first_active_fence_, sizeof first_active_fence_, 1, MPI_INFO_NULL, comm,
                       &window_));
  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_));
}

void Activity::close() {
  check(MPI_Win_unlock_all(window_));
  check(MPI_Win_free(&window_));
}

void Activity::before_fence(bool has_active_accesses, int ranks) {
  ++fences_;
  if (is_active_ || !has_active_accesses) return;
  for (int rank = 0; rank < ranks; ++rank) {
    check(MPI_Accumulate(&fences_, 1, MPI_INT64_T, rank, 0, 1, MPI_INT64_T, MPI_MIN, window_));
  }
  check(MPI_Win_flush_all(window_));
}

bool Activity::after_fence() {
  if (is_active_) return true;
  check(MPI_Win_sync(window_));
  return is_active_ = first_active_fence_ <= fences_;
}

}  // namespace icc::ampi
