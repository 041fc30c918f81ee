#include "icc/capi/group_handle.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_map>
#include <utility>

#include "icc/base/immortal.h"
#include "icc/capi/errors.h"

namespace icc::core {
namespace {

constinit Immortal<Group> empty_group;

void publish_lists(Group& group, const MemberList& row, const MemberList& column) {
  struct List {
    std::vector<int> values;
    long& length;
    long*& address;
  };
  const std::array<List, 6> lists = {{
      {group.members.ranks, group.nlist, group.list},
      {row.ranks, group.nrowlist, group.rowlist},
      {column.ranks, group.ncollist, group.collist},
      {divisors(group.members.size()), group.ndiv, group.div},
      {divisors(row.size()), group.nrdiv, group.rdiv},
      {divisors(column.size()), group.ncdiv, group.cdiv},
  }};
  for (const List& list : lists) {
    group.public_lists.insert(group.public_lists.end(), list.values.begin(), list.values.end());
  }
  long* next = group.public_lists.data();
  for (const List& list : lists) {
    list.length = std::ssize(list.values);
    list.address = next;
    next += list.length;
  }
}

}  // namespace

void ReleaseGroup::operator()(Group* group) const {
  if (group != &empty_group.value && --std::atomic_ref(group->ref) == 0) delete group;
}

GroupRef share(Group& group) {
  if (&group != &empty_group.value) ++std::atomic_ref(group.ref);
  return GroupRef(&group);
}

GroupRef make_group(const World& world, std::vector<int> world_ranks) {
  if (world_ranks.empty()) return share(empty_group.value);
  GroupRef group(new Group);
  group->members = list_members(std::move(world_ranks), world.rank());
  const MemberList row = row_members(group->members, world.topology(), world.rank());
  const MemberList column = column_members(group->members, world.topology(), world.rank());
  group->mypos = public_rank(group->members.position);
  group->mypos_row = public_rank(row.position);
  group->mypos_col = public_rank(column.position);
  publish_lists(*group, row, column);
  return group;
}

Group& group_of(iCC_g_Group handle) {
  if (handle == nullptr) {
    fail(Code::group_null, "a group is iCC_g_GROUP_NULL; pass one that has not been freed");
  }
  return static_cast<Group&>(*handle);
}

std::vector<int> positions_in(const MemberList& among, const std::vector<int>& ranks) {
  std::unordered_map<int, int> position_of;
  for (int position = 0; position < among.size(); ++position) {
    position_of[among.ranks[position]] = position;
  }
  std::vector<int> positions;
  positions.reserve(ranks.size());
  for (const int rank : ranks) {
    const auto found = position_of.find(rank);
    positions.push_back(found == position_of.end() ? kNotAMember : found->second);
  }
  return positions;
}

long compare(const Group& first, const Group& second) {
  if (first.members.ranks == second.members.ranks) return iCC_g_IDENT;
  const bool same_members =
      first.nlist == second.nlist &&
      std::ranges::count(positions_in(first.members, second.members.ranks), kNotAMember) == 0;
  return same_members ? iCC_g_SIMILAR : iCC_g_UNEQUAL;
}

}  // namespace icc::core

constinit iCC_g_Group iCC_g_GROUP_EMPTY = &icc::core::empty_group.value;
