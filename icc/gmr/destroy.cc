// Destroying regions.
#include <cstdint>
#include <string>

#include "icc/gmr/region_state.h"

namespace icc::gmr {
namespace {

// Names a region in terms that all its members share: the first slice that is not empty.
struct RegionId {
  enum class Kind : std::uint8_t { nothing, region, destroyed, of_another_group };

  Kind kind = Kind::nothing;
  int owner = 0;
  void* base = nullptr;
};

RegionId identify(const gmr_t* handle, const std::vector<int>& world_ranks) {
  using enum RegionId::Kind;
  if (handle == nullptr) return {};
  const auto& state = static_cast<const RegionState&>(*handle);
  if (!state.is_alive) return {destroyed};
  std::size_t members = 0;
  for (const Member& member : state.members) members += member.rank != Member::kNone ? 1 : 0;
  if (members != world_ranks.size()) return {of_another_group};
  for (const int rank : world_ranks) {
    if (rank >= state.nslices || state.members[rank].rank == Member::kNone)
      return {of_another_group};
  }
  int owner = 0;
  while (state.slices[owner].size == 0) ++owner;
  return {region, owner, state.slices[owner].base};
}

// Collective. The region that the members mean, or null. It throws on all of them or on none.
gmr_t* agree_on_region(GroupState& group_state, const gmr_t* own) {
  using enum RegionId::Kind;
  const std::vector<int> world_ranks = group_state.world_ranks();
  const std::vector<RegionId> all = group_state.allgather(identify(own, world_ranks));
  const RegionId* chosen = nullptr;
  const auto name = [&](const RegionId& each) {
    return "world rank " + std::to_string(world_ranks[&each - all.data()]);
  };
  for (const RegionId& each : all) {
    if (each.kind == destroyed)
      throw UsageError(MPI_ERR_WIN,
                       name(each) + " passes a region that has been destroyed; destroy each once");
    if (each.kind == of_another_group)
      throw UsageError(
          MPI_ERR_WIN,
          name(each) + " passes a region of another group; pass the group that made it");
    if (each.kind == nothing) continue;
    if (chosen != nullptr && (chosen->owner != each.owner || chosen->base != each.base)) {
      throw UsageError(MPI_ERR_WIN, name(*chosen) + " and " + name(each) +
                                        " pass different regions; pass the same one, or NULL");
    }
    chosen = &each;
  }
  return chosen != nullptr ? gmr_lookup(chosen->base, chosen->owner) : nullptr;
}

void destroy(RegionState& region) {
  unlist_region(region);
  if (region.is_locked) check(MPI_Win_unlock_all(region.window));
  check(MPI_Win_free(&region.window));
  if (region.owns_comm) check(MPI_Comm_free(&region.group.comm));
}

}  // namespace
}  // namespace icc::gmr

using namespace icc::gmr;

void gmr_destroy(gmr_t* mreg, ARMCI_Group* group) {
  guarded(__func__, group != nullptr ? group->comm : comm_of(mreg), [&] {
    if (group == nullptr && mreg == nullptr) return;
    GroupState& group_state =
        group != nullptr ? *GroupState::of<GroupState>(group->comm) : *region_of(mreg).group_state;
    // Otherwise all members must be passing the region itself.
    if (group_state.can_communicate()) mreg = agree_on_region(group_state, mreg);
    if (mreg != nullptr) destroy(region_of(mreg));
  });
}

int gmr_destroy_all() {
  int count = 0;
  while (gmr_list != nullptr && on_region(__func__, gmr_list, destroy) == 0) ++count;
  return count;
}
