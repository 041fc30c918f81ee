// Making regions.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "icc/gmr/region_state.h"
#include "icc/mpi/types/bridged.h"

namespace icc::gmr {
namespace {

constexpr gmr_size_t kLargestSlice = gmr_size_t{1} << 56;

struct SliceRequest {
  gmr_size_t size;
  bool has_base_ptrs;
};

// Every rank judges every request, so one rank's mistake fails the call on all.
void check_requests(const std::vector<SliceRequest>& requests,
                    const std::vector<int>& world_ranks) {
  for (std::size_t rank = 0; rank < requests.size(); ++rank) {
    const auto culprit = [&] { return "world rank " + std::to_string(world_ranks[rank]); };
    if (requests[rank].size < 0 || requests[rank].size > kLargestSlice) {
      throw UsageError(MPI_ERR_SIZE, culprit() + " asks for " +
                                         std::to_string(requests[rank].size) +
                                         " bytes; pass a size from 0 to 2^56");
    }
    if (!requests[rank].has_base_ptrs)
      throw UsageError(MPI_ERR_ARG, "base_ptrs is null on " + culprit() +
                                        "; pass room for an address from each member");
  }
}

// The lock follows the slice, so that displacements in the window count from the slice's start.
SliceLock* lock_after(void* base, gmr_size_t size) {
  const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(base) + size;
  return reinterpret_cast<SliceLock*>((end + alignof(SliceLock) - 1) & -alignof(SliceLock));
}

void* allocate_window(RegionState& region, gmr_size_t size) {
  void* base = nullptr;
  MPI_Comm comm = region.group_state->host();
  if (!region.shares_memory) {
    // MPICH 4.0 misplaces transfers unless every slice's size is a multiple of this.
    constexpr gmr_size_t kAlignment = 16;
    check(MPI_Win_allocate((size + kAlignment - 1) & -kAlignment, 1, MPI_INFO_NULL, comm, &base,
                           &region.window));
  } else {
    constexpr gmr_size_t kLock = sizeof(SliceLock);
    MPI_Info info = MPI_INFO_NULL;
    check(MPI_Info_create(&info));
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    const int code = MPI_Win_allocate_shared(size > 0 ? (size + 3 * kLock - 1) & -kLock : 0, 1,
                                             info, comm, &base, &region.window);
    MPI_Info_free(&info);
    check(code);
    if (size > 0) std::construct_at(lock_after(base, size));
  }
  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, region.window));
  region.is_locked = true;
  return size > 0 ? base : nullptr;
}

Member member_of(const RegionState& region, int rank, gmr_size_t size) {
  if (!region.shares_memory || size == 0) return {rank};
  MPI_Aint allocated = 0;
  int unit = 0;
  std::byte* mapped = nullptr;
  check(MPI_Win_shared_query(region.window, rank, &allocated, &unit, &mapped));
  return {rank, mapped, lock_after(mapped, size)};
}

RegionState* create(gmr_size_t local_size, void** base_ptrs, const ARMCI_Group& group) {
  auto region = std::make_unique<RegionState>();
  GroupState& group_state = *(region->group_state = GroupState::of<GroupState>(group.comm));
  const std::vector<int> world_ranks = group_state.world_ranks();
  const std::vector<SliceRequest> requests =
      group_state.allgather(SliceRequest{local_size, base_ptrs != nullptr});
  check_requests(requests, world_ranks);
  if (std::ranges::all_of(requests, [](SliceRequest request) { return request.size == 0; })) {
    std::fill_n(base_ptrs, requests.size(), nullptr);
    return nullptr;
  }
  bridged::decoded_datatype(MPI_BYTE);  // Fills the named table before threads read it.
  region->group = group;
  region->shares_memory = group_state.shares_memory();
  const std::vector<gmr_slice_t> slices =
      group_state.allgather(gmr_slice_t{allocate_window(*region, local_size), local_size});
  region->nslices = ranks_in(world_comm());
  region->slice_table.resize(region->nslices);
  region->slices = region->slice_table.data();
  region->members.resize(region->nslices);
  for (int rank = 0; rank < std::ssize(slices); ++rank) {
    region->slices[world_ranks[rank]] = slices[rank];
    region->members[world_ranks[rank]] = member_of(*region, rank, slices[rank].size);
  }
  std::ranges::transform(slices, base_ptrs, &gmr_slice_t::base);
  return &list_region(std::move(region));
}

ARMCI_Group group_on(MPI_Comm comm) {
  GroupState::of<GroupState>(comm);  // Refuses a null one.
  return {comm, MPI_COMM_NULL, nullptr, nullptr, rank_in(comm), ranks_in(comm)};
}

MPI_Comm host_twin_of(iCC_g_Comm comm) {
  long is_inter = 0;
  detail::check(iCC_g_Comm_test_inter(comm, &is_inter));
  if (is_inter != 0)
    throw UsageError(
        MPI_ERR_COMM,
        "the communicator is an inter-communicator; join its groups with iCC_g_Intercomm_merge");
  MPI_Comm twin = MPI_COMM_NULL;
  detail::check(iCC_detail_host_comm(comm, &twin));
  return twin;
}

}  // namespace
}  // namespace icc::gmr

using namespace icc::gmr;

gmr_t* gmr_create(gmr_size_t local_size, void** base_ptrs, ARMCI_Group* group) {
  refuse_newer_armci(__func__);
  gmr_t* region = nullptr;
  guarded(__func__, group != nullptr ? group->comm : MPI_COMM_NULL,
          [&] { region = create(local_size, base_ptrs, required(group, "the group")); });
  return region;
}

gmr_t* gmr_create_on_mpi(gmr_size_t local_size, void** base_ptrs, MPI_Comm comm) {
  gmr_t* region = nullptr;
  guarded(__func__, comm, [&] { region = create(local_size, base_ptrs, group_on(comm)); });
  return region;
}

gmr_t* gmr_create_on_icc(gmr_size_t local_size, void** base_ptrs, iCC_g_Comm comm) {
  RegionState* region = nullptr;
  MPI_Comm twin = MPI_COMM_NULL;
  guarded(__func__, MPI_COMM_NULL, [&] {
    twin = host_twin_of(comm);
    region = create(local_size, base_ptrs, group_on(twin));
  });
  if (region != nullptr) region->owns_comm = true;
  if (region == nullptr && twin != MPI_COMM_NULL) MPI_Comm_free(&twin);
  return region;
}
