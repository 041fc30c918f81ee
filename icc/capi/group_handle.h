// What an iCC_g_Group points to.
#pragma once

#include <memory>
#include <vector>

#include "iCC_group.h"
#include "icc/groups/group.h"
#include "icc/runtime/world.h"

namespace icc::core {

// Never changes once made, apart from its reference count.
struct Group : group_struct {
  constexpr Group() : group_struct{} {
    ref = 1;
    mypos = mypos_row = mypos_col = iCC_g_UNDEFINED;
  }

  MemberList members;
  std::vector<long> public_lists;  // The storage of all six.
};

struct ReleaseGroup {
  void operator()(Group* group) const;
};

// One counted reference.
using GroupRef = std::unique_ptr<Group, ReleaseGroup>;

// With no ranks, this is iCC_g_GROUP_EMPTY.
GroupRef make_group(const World& world, std::vector<int> world_ranks);

GroupRef share(Group& group);

// Throws Code::group_null.
Group& group_of(iCC_g_Group handle);

// For each world rank of `ranks`, its position in `among`, or kNotAMember.
std::vector<int> positions_in(const MemberList& among, const std::vector<int>& ranks);

// iCC_g_IDENT, iCC_g_SIMILAR or iCC_g_UNEQUAL.
long compare(const Group& first, const Group& second);

inline long public_rank(int position) {
  return position == kNotAMember ? iCC_g_UNDEFINED : position;
}

}  // namespace icc::core
