// A group of ranks that make the same calls in the same order.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "icc/base/failure.h"
#include "icc/base/memory.h"
#include "icc/base/sizes.h"
#include "icc/groups/group.h"
#include "icc/runtime/backlog.h"
#include "icc/runtime/call.h"
#include "icc/runtime/checksum.h"
#include "icc/runtime/child_context_ids.h"
#include "icc/runtime/mailbox.h"
#include "icc/runtime/plan_cache.h"
#include "icc/runtime/tags.h"
#include "icc/runtime/verify/labels.h"
#include "icc/runtime/world.h"

namespace icc::core {

class Communicator {
 public:
  // `context_ids` has each member's, by rank.
  Communicator(World& world, MemberList members, ContextId own,
               const std::vector<int>& context_ids);
  Communicator(World& world, MemberList members);  // It makes no call until it is connected.
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  // Local. Null if the host's intra-communicator has processes of another world.
  static std::unique_ptr<Communicator> for_members_of(World& world, MPI_Comm comm);

  // Collective over that communicator. It throws Code::limit on all ranks or on none.
  void connect(MPI_Comm comm);
  bool is_connected() const { return !addresses_.empty() || is_broken(); }

  static std::unique_ptr<Communicator> adopt(World& world, MPI_Comm comm);  // Both.

  // Collective, just after the host has made `made` from `comm`, which is this one's. Null if
  // `made` is, and on all of its members if they must connect later after all.
  std::unique_ptr<Communicator> connect_child(MPI_Comm comm, MPI_Comm made, bool is_duplicate);

  // Local. The members in this rank's row or column, on the tags that this one's context ids keep
  // for that. This one owns it. Null if there are no such tags, as in a row or a column itself.
  Communicator* line(bool column);
  bool is_line() const { return parent_ != nullptr; }

  // A call that has failed halfway may have to wait for other ranks before it returns. This is told
  // of the failure first, and may end the job.
  void on_failure(std::function<void(Collective, const std::exception_ptr&)> observer) {
    on_failure_ = std::move(observer);
  }

  int rank() const { return members_.position; }
  int size() const { return members_.size(); }
  const MemberList& members() const { return members_; }
  World& world() const { return world_; }
  Engine& engine() const { return engine_; }
  std::string_view last_algorithm() const { return last_algorithm_; }
  std::uint64_t id() const { return id_; }
  bool shares_memory() const;  // With every member. All members give the same answer.
  // For a message from this rank to itself on the channel, which no call will take for its own.
  int self_tag() const { return addresses_[rank()].first_tag + kExchangeTag; }

  // describe(Call&) checks the arguments and fills the call in. The call has its number before
  // that, so if only this rank fails, the others' messages cannot reach a later call.
  template <typename Describe>
  void run(Collective collective, Describe describe) {
    verify(collective, describe);
    run(collective, describe, Caller::user);
  }

  // The same by MPI's custom, where a call whose arguments are refused was never made.
  template <typename Describe>
  [[gnu::always_inline]] void run_unless_refused(Collective collective, Describe describe) {
    if (is_broken()) throw_broken();
    verify(collective, describe);
    Call call;
    call.shape.collective = collective;
    PlanRef plan;
    try {
      describe(call);
      plan = plan_for(call, Caller::user);
    } catch (...) {
      count_unless_refused();
      throw;
    }
    make(*plan, call, next_number(), Caller::user);
  }

  // Local. Throws what such a call would be refused with, unless ICC_VERIFY is to announce that.
  template <typename Describe>
  void check_arguments(Collective collective, Describe describe) {
    Call call{{.collective = collective}};
    const std::exception_ptr refusal = rehearse(call, describe);
    if (refusal && !verifies_ && is_refusal(refusal)) std::rethrow_exception(refusal);
  }
  bool verifies() const { return verifies_; }

  // Under ICC_VERIFY, compares the call across the ranks without making it.
  template <typename Describe>
  [[gnu::always_inline]] void verify(Collective collective, Describe describe) {
    if (verifies_) [[unlikely]]
      verify_now(collective, describe);
  }

  // As run(), but it never waits for another rank. The operation must not be pending already.
  using Describer = std::function<void(Call&)>;
  void start(Operation& operation, Collective collective, const Describer& describe);

  void start_unless_refused(Operation& operation, Collective collective, const Describer& describe);
  // Under ICC_VERIFY, for a call that this rank leaves to the host while others may start it.
  void start_verification(Collective collective, const Describer& describe);

  // For a persistent call: prepare() is local, and each restart() counts as one call. A describer
  // may give it other addresses.
  void prepare(Operation& operation, Collective collective, const Describer& describe);
  void restart(Operation& operation, const Describer* describe);
  [[noreturn]] void refuse_start(const Failure& failure);

  Backlog& backlog() { return backlog_; }
  Mailbox& mailbox() { return mailbox_; }

  // Null, except while verify() runs describe, which must then fill these in.
  Labels* labels() const { return wanted_labels_; }

  int checked_root(std::int64_t root) const {
    if (root < 0 || root >= size()) refuse_root(root);
    return static_cast<int>(root);
  }

  // For describe: counts and displacements of `unit` bytes, as ranges that last until the next
  // call. Null displacements pack the blocks in rank order.
  template <typename Count, typename Displacement>
  std::span<const Range> blocks(Side side, const Count* counts, const Displacement* displacements,
                                std::int64_t unit) {
    std::vector<Range>& ranges = blocks_[static_cast<int>(side)];
    ranges.resize(size());
    std::int64_t total = 0;
    for (int index = 0; index < size(); ++index) {
      const std::int64_t length = bytes_of(counts[index], unit);
      const bool packed = displacements == nullptr || length == 0;
      ranges[index] = {packed ? total : offset_of(displacements[index], unit), length};
      total = bytes_of(total + length, 1);
    }
    return ranges;
  }

  void check_arrival(Collective check, int root);  // Before a call. See profile/arrival.h.

  // For the library's own set-up. Settings neither force nor log these.
  std::vector<std::int64_t> allgather(std::span<const std::int64_t> own);
  void sum(std::span<std::uint64_t> values);
  void bcast(std::vector<std::int64_t>& values, int root);
  std::vector<std::int64_t> exchange(std::span<const std::int64_t> own,
                                     int peer);  // These two only.

 private:
  friend class Backlog;
  friend class Mailbox;
  friend class Verifier;

  enum class Caller : std::uint8_t { user, library };

  template <typename Describe>
  [[gnu::noinline]] void verify_now(Collective collective, Describe describe) {
    Call call{{.collective = collective}};
    const std::exception_ptr refusal = rehearse(call, describe);
    compare_across_ranks(call.shape, refusal);
  }

  // Fills in the call and its labels, or returns why not.
  template <typename Describe>
  std::exception_ptr rehearse(Call& call, Describe& describe) {
    std::exception_ptr refusal;
    labels_.clear();
    if (verifies_) wanted_labels_ = &labels_;
    try {
      describe(call);
      call.adopt_operator();
      check(call.shape);
    } catch (...) {
      refusal = std::current_exception();
    }
    wanted_labels_ = nullptr;
    return refusal;
  }
  void compare_across_ranks(const Shape& shape, const std::exception_ptr& refusal);

  template <typename Describe>
  void run(Collective collective, Describe describe, Caller caller) {
    const int number = next_number();
    Call call;
    call.shape.collective = collective;
    PlanRef plan;
    try {
      describe(call);
      plan = plan_for(call, caller);
    } catch (...) {
      checksum_.add_unmade_call();
      throw;
    }
    make(*plan, call, number, caller);
  }

  [[gnu::always_inline]] void make(const CachedPlan& plan, const Call& call, int number,
                                   Caller caller) {
    checksum_.add(plan, call.shape);
    call.begin();
    if (world_.statistics() != nullptr && caller == Caller::user) {
      execute_and_count(plan, call, number);
    } else {
      execute(plan, call, number);
    }
    call.end();
  }

  template <typename Ready>
  void launch(Operation& operation, Ready make_ready);
  std::shared_ptr<CallSignatures> gather_signatures(Collective collective,
                                                    const Describer& describe);
  Operation& borrow_check(Operation::Role role);
  int number_without_waiting();

  [[gnu::always_inline]] int next_number() {
    if (backlog_.is_busy()) [[unlikely]]
      backlog_.wait_for_checks();
    if (is_broken()) throw_broken();
    if (next_number_ == calls_per_epoch_) end_epoch();
    return next_number_++;
  }

  bool is_broken() const { return broken_.load(std::memory_order_relaxed); }
  void connect(ContextId own, const std::vector<int>& context_ids);
  void end_epoch();
  std::uint64_t share_of_checksum() const;
  Call compare_histories(std::uint64_t& checksum) const;
  static void check_histories(std::uint64_t checksum);
  [[gnu::cold]] void count_unless_refused();  // Inside a catch block.
  static bool is_refusal(const std::exception_ptr& failure);
  [[noreturn]] static void throw_broken();

  [[noreturn]] void refuse_root(std::int64_t root) const;
  [[noreturn]] static void refuse_element(std::int64_t bytes);

  [[gnu::always_inline]] void check(const Shape& shape) const {
    constexpr std::int64_t kMaxElementBytes = 1 << 30;
    checked_root(shape.root);
    if (has_equal_blocks(shape.collective)) bytes_of(size(), shape.bytes);
    if (shape.element_size > kMaxElementBytes) refuse_element(shape.element_size);
  }

  [[gnu::always_inline]] PlanRef plan_for(Call& call, Caller caller) {
    call.adopt_operator();
    const Shape& shape = call.shape;
    check(shape);
    if (group_ == nullptr) [[unlikely]]
      join_group();
    const std::int64_t threshold = caller == Caller::user
                                       ? std::max(world_.threshold(), PlanCache::kOwnCall + 1)
                                       : PlanCache::kOwnCall;
    PlanRef plan =
        world_.plans().find(*group_, shape, shared_bytes(shape, size()), threshold, first_route_);
    if (caller == Caller::library) return plan;
    last_algorithm_ = plan->algorithm;
    if (world_.logs() && rank() == 0) [[unlikely]]
      log_choice(*plan, shape, threshold);
    return plan;
  }

  void join_group();
  [[gnu::cold]] void log_choice(const CachedPlan& plan, const Shape& shape,
                                std::int64_t threshold) const;

  // Call number 0 has the fewest tags, so that the shortest range still has room for another.
  int first_tag_of(int number) const {
    return std::max(0, (number - 1) * lanes_per_call_ + kFewestLanes);
  }
  int calls_in(int calls_of_fewest_lanes) const {
    return 1 + (calls_of_fewest_lanes - 1) * kFewestLanes / lanes_per_call_;
  }

  Route route_of(int number) const {
    Route route = first_route_;
    route.call_tag = first_tag_of(number);
    return route;
  }

  [[gnu::always_inline]] void start(Execution& execution, const CachedPlan& plan, const Call& call,
                                    int number, Execution::Mode mode) const {
    execution.route() = route_of(number);
    execution.set_operands(call.input, call.output, call.reduction);
    execution.start(plan, plan.fast, call.shape, mode);
  }

  void execute(const CachedPlan& cached, const Call& call, int number);
  [[noreturn, gnu::cold]] void fail(Execution* execution, const CachedPlan& cached,
                                    const Shape& shape, int number);
  [[noreturn]] void rethrow_with_report(const CachedPlan& cached, const Shape& shape, int number,
                                        std::optional<Collective> verified) const;
  void check_arrival(Collective check, int root, int number);
  void execute_and_count(const CachedPlan& cached, const Call& call, int number);

  World& world_;
  Engine& engine_ = world_.engine();
  MemberList members_;
  ContextId tags_;
  ChildContextIds child_ids_;
  Communicator* parent_ = nullptr;  // Of a row or column, which has no context id of its own.
  std::array<std::unique_ptr<Communicator>, 2> lines_;
  std::uint64_t shares_of_lines_ = 0;  // Of their checksums, once they have ended.
  std::uint64_t id_ = 0;               // The same on all members, and no other communicator's.
  std::vector<Address> addresses_;
  std::shared_ptr<PlanCache::Group> group_;  // From its first call on.
  std::array<std::vector<Range>, 2> blocks_;
  std::string_view last_algorithm_ = "";

  // Calls are numbered from 1 in each epoch. Number 0 is the check that ends one.
  int lanes_per_call_ = world_.lanes_per_call();
  int calls_per_epoch_;
  int next_number_ = 1;
  Checksum checksum_;
  std::atomic<bool> broken_ = false;
  std::function<void(Collective, const std::exception_ptr&)> on_failure_;

  Route first_route_{};
  Backlog backlog_{*this};
  Mailbox mailbox_{*this};

  bool verifies_ = world_.settings().verify;
  Labels* wanted_labels_ = nullptr;
  Labels labels_;
  std::optional<Collective> verifying_;  // For the report of a time-out.
};

}  // namespace icc::core
