#include "icc/runtime/quarantine.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <utility>

#include "icc/base/hash.h"

namespace icc::core {
namespace {

constexpr std::int64_t kFewestForReview = 256;
constexpr std::int64_t kMostListedRanks = 1 << 20;  // Past this, a new group's tags are retired.

// A communicator that is not clean, or not freed everywhere, holds up the others in its bucket.
constexpr std::uint64_t kFewestBuckets = 1 << 8;
constexpr std::uint64_t kMostBuckets = 1 << 16;

}  // namespace

void Quarantine::add(ContextId tags, const MemberList& members, std::uint64_t id,
                     std::uint64_t share) noexcept {
  const std::scoped_lock lock(mutex_);
  sum_of_shares_ += share;
  if (members.size() == 1) return;
  const std::uint64_t presence =
      scramble(id, members.position) - scramble(id, (members.position + 1) % members.size());
  try {
    auto group = by_members_.find(members.ranks);
    if (group == by_members_.end()) {
      if (listed_ranks_ + members.size() > kMostListedRanks) return tags.retire();
      group = by_members_.try_emplace(members.ranks).first;
      listed_ranks_ += members.size();
    }
    Entry& entry = group->second.emplace_back();
    entry = {std::move(tags), id, presence, share, added_++};
    ++ranges_;
  } catch (const std::bad_alloc&) {
    tags.retire();
  }
}

std::int64_t Quarantine::due(bool has_run_out) {
  const std::scoped_lock lock(mutex_);
  const auto added = static_cast<std::int64_t>(added_ - added_at_review_);
  return has_run_out || added >= std::max(kFewestForReview, ranges_ / 4) ? ranges_ : 0;
}

void Quarantine::review(std::vector<int> ranks, std::int64_t most_due, const Sum& sum) {
  std::ranges::sort(ranks);
  const auto lies_within = [&](const std::vector<int>& members) {
    return std::ranges::all_of(members,
                               [&](int rank) { return std::ranges::binary_search(ranks, rank); });
  };
  const std::uint64_t buckets =
      std::clamp(2 * static_cast<std::uint64_t>(most_due), kFewestBuckets, kMostBuckets);
  std::vector<std::uint64_t> sums(2 * buckets);
  const auto sums_of = [&](const Entry& entry) { return &sums[2 * (entry.id % buckets)]; };

  // Other threads may add entries while this one waits.
  std::unique_lock lock(mutex_);
  const std::uint64_t reviewed = added_at_review_ = added_;
  for (const auto& [members, entries] : by_members_) {
    if (!lies_within(members)) continue;
    for (const Entry& entry : entries) {
      sums_of(entry)[0] += entry.presence;
      sums_of(entry)[1] += entry.share;
    }
  }
  lock.unlock();
  sum(sums);
  lock.lock();

  for (auto group = by_members_.begin(); group != by_members_.end();) {
    auto& [members, entries] = *group;
    if (lies_within(members)) {
      const auto is_settled = [&](const Entry& entry) {
        return entry.serial < reviewed && sums_of(entry)[0] == 0;
      };
      for (Entry& entry : entries) {
        if (is_settled(entry) && sums_of(entry)[1] != 0) entry.tags.retire();
      }
      ranges_ -= static_cast<std::int64_t>(std::erase_if(entries, is_settled));
    }
    if (entries.empty()) listed_ranks_ -= std::ssize(members);
    group = entries.empty() ? by_members_.erase(group) : std::next(group);
  }
}

}  // namespace icc::core
