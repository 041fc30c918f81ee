#include "icc/capi/comm_creation.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <utility>

#include "icc/capi/errors.h"
#include "icc/runtime/context_exchange.h"

namespace icc::core {

CommCreation::CommCreation(Communicator& parent,
                           const std::function<void(CreationArguments&)>& fill_in)
    : world_(parent.world()) {
  CreationArguments mine;
  long status = iCC_g_OK;
  try {
    fill_in(mine);
  } catch (...) {
    own_failure_ = std::current_exception();
    status = report_exception("making a communicator");
  }
  const std::array<std::int64_t, 4> row = {status, mine.color, mine.key, mine.detail};
  ContextIds tags = exchange_context_ids(parent, row);
  own_context_id_ = std::move(tags.own);
  const std::int64_t* next = tags.extras.data();
  const int* range = tags.ids.data();
  for (const int rank : parent.members().ranks) {
    if (verdict_ == Code::ok) {
      verdict_ = static_cast<Code>(next[0]);
      culprit_ = rank;
    }
    context_ids_[rank] = *range++;
    arguments_[rank] = {next[1], next[2], next[3]};
    next += row.size();
  }
}

void CommCreation::throw_if_failed() const {
  if (own_failure_) std::rethrow_exception(own_failure_);
  if (verdict_ == Code::ok) return;
  fail(verdict_, "the call failed on world rank " + std::to_string(culprit_) + " (" +
                     iCC_g_Error_string(static_cast<long>(verdict_)) +
                     "); see iCC_g_Error_detail there");
}

std::vector<int> CommCreation::with_color(const Group& group, std::int64_t color) const {
  std::vector<int> ranks;
  std::ranges::copy_if(group.members.ranks, std::back_inserter(ranks),
                       [&](int rank) { return arguments_of(rank).color == color; });
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return arguments_of(rank).key; });
  return ranks;
}

CommPtr CommCreation::make(GroupRef local, GroupRef remote) {
  std::vector<int> ranks = local->members.ranks;
  if (remote != nullptr) {
    // Both sides put first the group that starts with the lower world rank.
    const std::vector<int>& others = remote->members.ranks;
    ranks.insert(others.front() < ranks.front() ? ranks.begin() : ranks.end(), others.begin(),
                 others.end());
  }
  return make_comm(make_communicator(std::move(ranks)), std::move(local), std::move(remote));
}

std::unique_ptr<Communicator> CommCreation::make_communicator(std::vector<int> world_ranks) {
  std::vector<int> context_ids;
  context_ids.reserve(world_ranks.size());
  for (const int rank : world_ranks) context_ids.push_back(context_id(rank));
  return std::make_unique<Communicator>(world_, list_members(std::move(world_ranks), world_.rank()),
                                        std::move(own_context_id_), context_ids);
}

}  // namespace icc::core
