// The C interface's functions on groups. All are local.
#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "iCC_group.h"
#include "icc/capi/errors.h"
#include "icc/capi/group_handle.h"
#include "icc/capi/library.h"

namespace icc::core {
namespace {

using Ranks = std::vector<int>;
using RankRange = long[3];  // First, last and stride.

template <typename T>
std::span<T> array_of(T* items, long n, const char* parameter) {
  if (n < 0) fail(Code::count, "n is " + std::to_string(n) + "; pass 0 or more");
  if (n > 0 && items == nullptr) fail_null(parameter);
  return {items, static_cast<std::size_t>(n)};
}

// Distinct members of a group, picked by their ranks in it.
class Selection {
 public:
  explicit Selection(iCC_g_Group group)
      : members_(group_of(group).members), picked_(members_.size()) {}

  Selection& pick(long n, const long* ranks) {
    for (const long rank : array_of(ranks, n, "ranks")) pick_one(rank);
    return *this;
  }

  Selection& pick_ranges(long n, const RankRange* ranges) {
    for (const auto& [first, last, stride] : array_of(ranges, n, "ranges")) {
      if (stride == 0 || (stride > 0 ? first > last : first < last)) {
        fail(Code::argument, "a range's stride is " + std::to_string(stride) +
                                 "; pass one that leads from its first rank towards its last");
      }
      for (long rank = first; stride > 0 ? rank <= last : rank >= last;) {
        pick_one(rank);
        if (__builtin_add_overflow(rank, stride, &rank)) break;
      }
    }
    return *this;
  }

  Ranks included() const { return included_; }

  Ranks excluded() const {
    Ranks rest;
    for (int position = 0; position < members_.size(); ++position) {
      if (!picked_[position]) rest.push_back(members_.ranks[position]);
    }
    return rest;
  }

 private:
  void pick_one(long rank) {
    if (members_.size() == 0) fail(Code::group_empty, "the group is empty; list no ranks of it");
    const int position = checked_rank(rank, members_.size(), "a listed rank");
    if (picked_[position]) {
      fail(Code::mypos, "rank " + std::to_string(rank) + " is listed twice; list each once");
    }
    picked_[position] = true;
    included_.push_back(members_.ranks[position]);
  }

  const MemberList& members_;
  std::vector<bool> picked_;
  Ranks included_;
};

enum class Keep : bool { unshared, shared };

// Those members of `group`, in its order, that `other` has too, or lacks.
Ranks sift(iCC_g_Group group, iCC_g_Group other, Keep keep) {
  const Ranks& ranks = group_of(group).members.ranks;
  const std::vector<int> positions = positions_in(group_of(other).members, ranks);
  Ranks kept;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    if ((positions[index] != kNotAMember) == (keep == Keep::shared)) kept.push_back(ranks[index]);
  }
  return kept;
}

template <typename ListRanks>
long construct(const char* function, iCC_g_Group* result, ListRanks list_ranks) {
  return guarded(function, [&] {
    const World& world = running_world();
    GroupRef group = make_group(world, list_ranks());
    iCC_g_Group& handle = required(result, "the result");
    handle = group.release();
  });
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Group_size(iCC_g_Group group, long* size) {
  return guarded(__func__, [&] { required(size, "size") = group_of(group).nlist; });
}

long iCC_g_Group_rank(iCC_g_Group group, long* rank) {
  return guarded(__func__, [&] { required(rank, "rank") = group_of(group).mypos; });
}

long iCC_g_Group_compare(iCC_g_Group first, iCC_g_Group second, long* result) {
  return guarded(__func__, [&] {
    required(result, "the result") = compare(group_of(first), group_of(second));
  });
}

long iCC_g_Group_translate_ranks(iCC_g_Group from, long n, long* ranks, iCC_g_Group to,
                                 long* translated) {
  return guarded(__func__, [&] {
    const MemberList& source = group_of(from).members;
    const MemberList& target = group_of(to).members;
    Ranks world_ranks;
    for (const long rank : array_of(ranks, n, "ranks")) {
      if (source.size() == 0) fail(Code::group_empty, "the group is empty; list no ranks of it");
      world_ranks.push_back(source.ranks[checked_rank(rank, source.size(), "a listed rank")]);
    }
    std::ranges::transform(positions_in(target, world_ranks),
                           array_of(translated, n, "the result").begin(), public_rank);
  });
}

long iCC_g_Group_incl(iCC_g_Group group, long n, long* ranks, iCC_g_Group* result) {
  return construct(__func__, result, [&] { return Selection(group).pick(n, ranks).included(); });
}

long iCC_g_Group_excl(iCC_g_Group group, long n, long* ranks, iCC_g_Group* result) {
  return construct(__func__, result, [&] { return Selection(group).pick(n, ranks).excluded(); });
}

long iCC_g_Group_range_incl(iCC_g_Group group, long n, RankRange* ranges, iCC_g_Group* result) {
  return construct(__func__, result,
                   [&] { return Selection(group).pick_ranges(n, ranges).included(); });
}

long iCC_g_Group_range_excl(iCC_g_Group group, long n, RankRange* ranges, iCC_g_Group* result) {
  return construct(__func__, result,
                   [&] { return Selection(group).pick_ranges(n, ranges).excluded(); });
}

long iCC_g_Group_union(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result) {
  return construct(__func__, result, [&] {
    Ranks ranks = group_of(first).members.ranks;
    const Ranks rest = sift(second, first, Keep::unshared);
    ranks.insert(ranks.end(), rest.begin(), rest.end());
    return ranks;
  });
}

long iCC_g_Group_intersection(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result) {
  return construct(__func__, result, [&] { return sift(first, second, Keep::shared); });
}

long iCC_g_Group_difference(iCC_g_Group first, iCC_g_Group second, iCC_g_Group* result) {
  return construct(__func__, result, [&] { return sift(first, second, Keep::unshared); });
}

long iCC_g_Group_free(iCC_g_Group* group) {
  return guarded(__func__, [&] {
    if (group == &iCC_g_GROUP_EMPTY) {
      fail(Code::argument, "iCC_g_GROUP_EMPTY is predefined; free only your own handles");
    }
    ReleaseGroup{}(&group_of(required(group, "the handle's address")));
    *group = iCC_g_GROUP_NULL;
  });
}
