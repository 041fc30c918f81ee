// Access epochs, flushes and progress.
#include <atomic>
#include <string>

#include "icc/gmr/region_state.h"
#include "icc/mpi/poll.h"

namespace icc::gmr {
namespace {

// Direct transfers are complete already, and an unlocked region has none.
bool may_have_pending(const RegionState& region) {
  return region.is_locked && !region.shares_memory;
}

void set_locked(RegionState& region, bool wanted) {
  if (region.is_locked == wanted) {
    throw UsageError(
        MPI_ERR_RMA_SYNC,
        wanted ? "the region is locked already, as it is when made; call gmr_unlockall first"
               : "the region is unlocked already; call gmr_lockall first");
  }
  check(wanted ? MPI_Win_lock_all(MPI_MODE_NOCHECK, region.window)
               : MPI_Win_unlock_all(region.window));
  region.is_locked = wanted;
}

}  // namespace

void let_others_progress() {
  mpi::poll_host();
  iCC_detail_yield();
}

}  // namespace icc::gmr

using namespace icc::gmr;

int gmr_flush(gmr_t* mreg, int proc, int local_only) {
  return on_region(__func__, mreg, [&](RegionState& region) {
    if (proc < 0 || proc >= region.nslices) {
      throw UsageError(MPI_ERR_RANK, "the world rank is " + std::to_string(proc) +
                                         "; pass one from 0 to " +
                                         std::to_string(region.nslices - 1));
    }
    // ARMCI flushes every region, whoever its members are.
    const int rank = region.members[proc].rank;
    if (rank == Member::kNone || !may_have_pending(region)) return note_direct_call(region);
    check(local_only != 0 ? MPI_Win_flush_local(rank, region.window)
                          : MPI_Win_flush(rank, region.window));
  });
}

int gmr_flushall(gmr_t* mreg, int local_only) {
  return on_region(__func__, mreg, [&](RegionState& region) {
    if (!may_have_pending(region)) return note_direct_call(region);
    check(local_only != 0 ? MPI_Win_flush_local_all(region.window)
                          : MPI_Win_flush_all(region.window));
  });
}

int gmr_sync(gmr_t* mreg) {
  return on_region(__func__, mreg, [](RegionState& region) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (region.is_locked) check(MPI_Win_sync(region.window));
    note_direct_call(region);
  });
}

int gmr_lockall(gmr_t* mreg) {
  return on_region(__func__, mreg, [](RegionState& region) { set_locked(region, true); });
}

int gmr_unlockall(gmr_t* mreg) {
  return on_region(__func__, mreg, [](RegionState& region) { set_locked(region, false); });
}

void gmr_progress() { icc::mpi::poll_host(); }
