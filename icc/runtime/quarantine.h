// Holds the tags of freed communicators, until it is certain that no message with them is about.
//
// That takes a checksum over all the members. But freeing must not wait for them, and they free in
// any order, or never. So the checksums of many are added up together, when a later communicator is
// made among the same ranks or more.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "icc/base/optional_mutex.h"
#include "icc/groups/group.h"
#include "icc/runtime/tags.h"

namespace icc::core {

class Quarantine {
 public:
  explicit Quarantine(bool is_threaded) : mutex_(is_threaded) {}

  // All members give the same `id`, which no other communicator has. Their shares add up to zero
  // if they made the same calls and received every message.
  void add(ContextId tags, const MemberList& members, std::uint64_t id,
           std::uint64_t share) noexcept;

  // How many ranges this rank holds, if they are worth a review. Otherwise 0.
  std::int64_t due(bool has_run_out);

  // Collective over `ranks`, which all pass the most that is due on any. Releases the clean ranges
  // of communicators that lay within them, and retires the others.
  using Sum = std::function<void(std::span<std::uint64_t>)>;
  void review(std::vector<int> ranks, std::int64_t most_due, const Sum& sum);

  std::uint64_t sum_of_shares() const { return sum_of_shares_; }  // Of all that were ever added.

 private:
  struct Entry {
    ContextId tags;
    std::uint64_t id;
    std::uint64_t presence;  // These add up to zero once all members have freed it.
    std::uint64_t share;
    std::uint64_t serial;
  };

  OptionalMutex mutex_;
  std::map<std::vector<int>, std::vector<Entry>> by_members_;
  std::int64_t ranges_ = 0;
  std::int64_t listed_ranks_ = 0;
  std::uint64_t added_ = 0;
  std::uint64_t added_at_review_ = 0;
  std::uint64_t sum_of_shares_ = 0;
};

}  // namespace icc::core
