#include "icc/runtime/plan_cache.h"

#include <algorithm>
#include <functional>
#include <string>

#include "icc/base/floating_point.h"
#include "icc/base/hash.h"
#include "icc/collectives/lowering/planner.h"
#include "icc/runtime/world.h"

namespace icc::core {
namespace {

// A larger world has more roots, and longer plans.
constexpr std::int64_t kBytesForEachRank = 64 << 10;
constexpr std::int64_t kLeastBytes = 4 << 20;
constexpr std::int64_t kMostBytes = 32 << 20;

// Estimates, with what the allocator adds.
constexpr std::int64_t kBytesOfGroup = 768;
constexpr std::int64_t kBytesOfMember = 4 * sizeof(int);
constexpr std::int64_t kBytesOfRecipe = 512;
constexpr std::int64_t kBytesOfChoice = 64;
constexpr std::int64_t kBytesAroundPlan = 160;

}  // namespace

PlanCache::PlanCache(World& world)
    : world_(world),
      is_reproducible_(world.settings().reproducible),
      mutex_(world.engine().is_threaded()),
      most_bytes_(std::clamp(kBytesForEachRank * mpi::ranks_in(world.engine().channel()),
                             kLeastBytes, kMostBytes)) {}

std::shared_ptr<PlanCache::Group> PlanCache::group_of(const MemberList& members) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = groups_.find(members.ranks); known != groups_.end()) return known->second;
  make_room();
  auto group = std::make_shared<Group>(world_.topology(), members);
  groups_.emplace(members.ranks, group);
  bytes_held_ += kBytesOfGroup + kBytesOfMember * members.size();
  return group;
}

Choice PlanCache::choose(const Group& group, const Shape& shape, std::int64_t threshold) const {
  const DefaultFloatingPoint rounding;
  Policy policy;
  if (threshold != kOwnCall) {
    policy = world_.settings();
    policy.threshold = threshold;
    policy.machine.through_slots &= !mpi::kSimulated;
  }
  // SimGrid's nodes take any number of messages at once.
  if (mpi::kSimulated && policy.machine.message_rate == Machine{}.message_rate)
    policy.machine.message_rate = std::numeric_limits<double>::infinity();
  policy.machine.oversubscribed = world_.engine().is_oversubscribed();
  return core::choose(shape, group.grid_, policy);
}

PlanCache::Group::Plans& PlanCache::add_choice(Group& group, const Shape& shape, std::int64_t bytes,
                                               std::int64_t threshold) {
  Choice choice = choose(group, shape, threshold);
  if (!choice.warning.empty() && group.rank_ == 0) world_.warn_once(choice.warning);

  const int ranks = group.grid_.size();
  const std::int64_t leaves = short_leaves(choice.winner, shape.collective, ranks);
  Group::Plans wanted{shape.collective, std::move(choice.winner),
                      threshold == kOwnCall ? kChunkBytes : world_.settings().chunk_bytes, leaves,
                      threshold == kOwnCall && world_.settings().stats};
  auto plans = std::ranges::find_if(group.plans_, [&](const Group::Plans& each) {
    return each.collective == wanted.collective &&
           each.chosen.algorithm == wanted.chosen.algorithm &&
           each.chunk_bytes == wanted.chunk_bytes && each.short_leaves == wanted.short_leaves &&
           each.is_uncounted == wanted.is_uncounted && each.chosen.recipe == wanted.chosen.recipe;
  });
  if (plans == group.plans_.end()) {
    wanted.by_form.resize(2 * static_cast<std::size_t>(has_root(shape.collective) ? ranks : 1));
    bytes_held_ +=
        kBytesOfRecipe + static_cast<std::int64_t>(wanted.by_form.size() * sizeof(PlanRef));
    plans = group.plans_.insert(plans, std::move(wanted));
  }

  auto& classes = group.choices_[static_cast<int>(shape.collective)];
  if (const std::size_t index = SizeClass::index_of(bytes); index >= classes.size()) {
    bytes_held_ += static_cast<std::int64_t>(2 * (index + 1 - classes.size()) * sizeof classes[0]);
    classes.resize(index + 1);
  }
  classes[SizeClass::index_of(bytes)].push_back(
      {choice.lengths, threshold, needed_order(shape, is_reproducible_), &*plans});
  bytes_held_ += kBytesOfChoice;
  return *plans;
}

PlanRef PlanCache::add(Group& group, const Shape& shape, std::int64_t bytes, std::int64_t threshold,
                       const Route& route) {
  make_room();
  Group::Plans* plans = look_up(group, shape, bytes, threshold);
  if (plans == nullptr) plans = &add_choice(group, shape, bytes, threshold);
  PlanRef& kept = plans->by_form[form_of(shape)];
  if (kept) return kept;

  CachedPlan plan{make_plan(plans->chosen, shape, group.grid_, group.rank_, plans->chunk_bytes),
                  {}};
  plan.fast = FastPlan::of(plan, shape, route);
  plan.fingerprint = scramble(std::hash<std::string>{}(plan.composition), shape.root);
  plan.cuts_blocks = plan.parts > 1 || plan.schedule.lanes.size() > 1;
  bytes_held_ += plan.bytes_held() + kBytesAroundPlan +
                 static_cast<std::int64_t>(plan.fast.sequence.capacity() * sizeof(FastPlan::Entry));
  if (threshold != kOwnCall) ++built_[static_cast<int>(shape.collective)];
  return kept = PlanRef(std::move(plan), world_.engine().is_threaded());
}

void PlanCache::make_room() {
  if (bytes_held_ <= most_bytes_) return;
  std::erase_if(groups_, [](const auto& each) { return each.second.use_count() == 1; });
  for (const auto& [ranks, group] : groups_) {
    group->choices_ = {};
    group->plans_.clear();
  }
  bytes_held_ = 0;
}

}  // namespace icc::core
