// A world's choices and plans. They belong to a group of ranks, so all communicators with the same
// members share them, even one after another. A choice serves a size class. A plan serves all the
// classes that chose alike, for one root.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "icc/base/counted.h"
#include "icc/base/optional_mutex.h"
#include "icc/collectives/selection/choice.h"
#include "icc/groups/grid.h"
#include "icc/groups/group.h"
#include "icc/schedule/schedule.h"
#include "icc/schedule/shape.h"
#include "icc/transport/fast_path.h"

namespace icc::core {

class World;

struct CachedPlan : CallPlan {
  FastPlan fast;
  std::uint64_t fingerprint = 0;  // Equal on all ranks that make the same call.
  bool cuts_blocks = false;       // So its messages depend on the size of an element.
};

using PlanRef = Counted<CachedPlan>;

class PlanCache {
 public:
  // Stands for the threshold in the library's own calls, which no setting affects.
  static constexpr std::int64_t kOwnCall = std::numeric_limits<std::int64_t>::min();

  class Group {
   public:
    Group(const Topology& topology, const MemberList& members)
        : grid_(topology, members.ranks), rank_(members.position) {}

   private:
    friend class PlanCache;

    struct Plans {
      Collective collective;
      Candidate chosen;
      std::int64_t chunk_bytes;
      std::int64_t short_leaves;
      bool is_uncounted;  // A profile keeps the library's own plans apart from the program's.
      std::vector<PlanRef> by_form{};  // See form_of.
    };

    struct Chosen {
      SizeClass lengths;
      std::int64_t threshold;
      Order order;
      Plans* plans;
    };

    Grid grid_;
    int rank_;
    // By collective and size class. Settings can split a class, and operators differ in order.
    std::array<std::vector<std::vector<Chosen>>, kTraits.size()> choices_;
    std::list<Plans> plans_;
  };

  explicit PlanCache(World& world);

  std::shared_ptr<Group> group_of(const MemberList& members);

  // `route` is any of the group's. `bytes` is shared_bytes(shape).
  [[gnu::always_inline]] PlanRef find(Group& group, const Shape& shape, std::int64_t bytes,
                                      std::int64_t threshold, const Route& route) {
    const std::scoped_lock lock(mutex_);
    if (const Group::Plans* const plans = look_up(group, shape, bytes, threshold)) [[likely]] {
      if (const PlanRef& plan = plans->by_form[form_of(shape)]) [[likely]]
        return plan;
    }
    return add(group, shape, bytes, threshold, route);
  }

  Choice choose(const Group& group, const Shape& shape, std::int64_t threshold) const;  // Afresh.

  // When it holds more than this, it forgets everything. A plan that is in use lives on.
  std::int64_t most_bytes() const { return most_bytes_; }
  std::int64_t bytes_held() const { return bytes_held_; }
  std::int64_t plans_built(Collective collective) const {  // For the program's own calls.
    return built_[static_cast<int>(collective)];
  }

 private:
  static std::size_t form_of(const Shape& shape) {
    return 2 * shape.root + (shape.in_place ? 1 : 0);
  }

  [[gnu::always_inline]] Group::Plans* look_up(const Group& group, const Shape& shape,
                                               std::int64_t bytes, std::int64_t threshold) const {
    const auto& classes = group.choices_[static_cast<int>(shape.collective)];
    const std::size_t index = SizeClass::index_of(bytes);
    if (index >= classes.size()) return nullptr;
    const Order order = needed_order(shape, is_reproducible_);
    for (const Group::Chosen& each : classes[index]) {
      if (each.lengths.contains(bytes) && each.threshold == threshold && each.order == order)
        return each.plans;
    }
    return nullptr;
  }

  PlanRef add(Group& group, const Shape& shape, std::int64_t bytes, std::int64_t threshold,
              const Route& route);
  Group::Plans& add_choice(Group& group, const Shape& shape, std::int64_t bytes,
                           std::int64_t threshold);
  void make_room();

  World& world_;
  bool is_reproducible_;
  OptionalMutex mutex_;
  std::map<std::vector<int>, std::shared_ptr<Group>> groups_;  // By their world ranks.
  std::int64_t most_bytes_;
  std::int64_t bytes_held_ = 0;
  std::array<std::int64_t, kTraits.size()> built_{};
};

}  // namespace icc::core
