// An ordered subset of the world's ranks, seen from one rank.
#pragma once

#include <vector>

#include "icc/groups/topology.h"

namespace icc::core {

inline constexpr int kNotAMember = -1;

// World ranks in group order, and the caller's index among them.
struct MemberList {
  std::vector<int> ranks;
  int position = kNotAMember;

  int size() const { return static_cast<int>(ranks.size()); }
};

MemberList list_members(std::vector<int> world_ranks, int caller);

// Those of `members` that share the caller's physical row, or column.
MemberList row_members(const MemberList& members, const Topology& topology, int caller);
MemberList column_members(const MemberList& members, const Topology& topology, int caller);

// Ascending, from 1 to `number`; none for 0.
std::vector<int> divisors(int number);

}  // namespace icc::core
