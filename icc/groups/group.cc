#include "icc/groups/group.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace icc::core {
namespace {

template <typename Predicate>
MemberList filter(const MemberList& members, int caller, Predicate keep) {
  std::vector<int> kept;
  std::copy_if(members.ranks.begin(), members.ranks.end(), std::back_inserter(kept), keep);
  return list_members(std::move(kept), caller);
}

}  // namespace

MemberList list_members(std::vector<int> world_ranks, int caller) {
  const auto found = std::find(world_ranks.begin(), world_ranks.end(), caller);
  const int position =
      found == world_ranks.end() ? kNotAMember : static_cast<int>(found - world_ranks.begin());
  return {std::move(world_ranks), position};
}

MemberList row_members(const MemberList& members, const Topology& topology, int caller) {
  return filter(members, caller,
                [&](int rank) { return topology.row_of(rank) == topology.row_of(caller); });
}

MemberList column_members(const MemberList& members, const Topology& topology, int caller) {
  return filter(members, caller,
                [&](int rank) { return topology.column_of(rank) == topology.column_of(caller); });
}

std::vector<int> divisors(int number) {
  std::vector<int> found;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    found.push_back(divisor);
    if (divisor != number / divisor) found.push_back(number / divisor);
  }
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace icc::core
