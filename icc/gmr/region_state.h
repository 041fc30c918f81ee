// What a gmr_t points to.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "gmr.h"
#include "icc/gmr/group_state.h"
#include "icc/gmr/slice_lock.h"

namespace icc::gmr {

struct Member {
  static constexpr int kNone = -1;

  int rank = kNone;  // In the group.

  // Null unless the members share memory and the slice is not empty.
  std::byte* mapped = nullptr;
  SliceLock* lock = nullptr;
};

struct RegionState : gmr_t {
  RegionState() : gmr_t{} {}

  bool is_alive = false;
  bool is_locked = false;
  bool shares_memory = false;
  bool owns_comm = false;
  std::shared_ptr<GroupState> group_state;
  std::vector<gmr_slice_t> slice_table;
  std::vector<Member> members;  // By world rank.
  std::atomic<unsigned> direct_calls = 0;
};

// Where errors about it go. Null stands for the world.
inline MPI_Comm comm_of(gmr_t* handle) {
  const auto* const region = static_cast<RegionState*>(handle);
  return region == nullptr || region->owns_comm ? MPI_COMM_NULL : region->group_state->host();
}

[[noreturn, gnu::cold]] void refuse_region(const gmr_t* handle);

inline RegionState& region_of(gmr_t* handle) {
  auto* const region = static_cast<RegionState*>(handle);
  if (region == nullptr || !region->is_alive) refuse_region(handle);
  return *region;
}

// The body of a C function. It takes the region.
template <typename Body>
int on_region(const char* function, gmr_t* handle, Body body) {
  return guarded_on(
      function, [handle] { return comm_of(handle); }, [&] { body(region_of(handle)); });
}

// A program may poll a flag with calls that never reach MPI, while the rank that is to set it waits
// for this one's MPI, or for its core.
void let_others_progress();

inline void note_direct_call(RegionState& region) {
  constexpr unsigned kCallsPerPoll = 256;
  const unsigned calls = region.direct_calls.load(std::memory_order_relaxed) + 1;
  region.direct_calls.store(calls, std::memory_order_relaxed);
  if (calls % kCallsPerPoll == 0) let_others_progress();
}

// Lists a region, and makes it one that gmr_lookup finds.
RegionState& list_region(std::unique_ptr<RegionState> region);
void unlist_region(RegionState& region);

}  // namespace icc::gmr
