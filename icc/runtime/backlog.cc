#include "icc/runtime/backlog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "icc/mpi/errors.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/progress.h"
#include "icc/runtime/verify/call_signature.h"
#include "icc/transport/notices.h"
#include "icc/transport/stall.h"

namespace icc::core {
namespace {

using Role = Operation::Role;

bool is_over(const Operation& operation) { return operation.execution == nullptr; }

}  // namespace

void Backlog::add(Operation& operation) noexcept {
  operation.next = nullptr;
  operation.failure = nullptr;
  operation.waiter = Waiter(&comm_.first_route_, Waiter::Caller::tests);
  operation.pending.store(true, std::memory_order_relaxed);
  const Progress::Lock lock;
  if (operation.role != Role::call) ++checks_;
  *std::exchange(end_, &operation.next) = &operation;
  if (operation.call.reduction.calls_program) lock.enlist(*this);
  advance();
  if (!is_empty()) lock.enlist(*this);
}

bool Backlog::advance(bool may_call_host) noexcept {
  bool moved = false;
  int running = 0;
  for (Operation* next = first_; next != nullptr && running < kMostRunning && !failure_;) {
    Operation& operation = *next;
    if (operation.role == Role::epoch_check && &operation != first_) break;
    try {
      if (!operation.is_claimed) moved |= advance(operation);
    } catch (...) {
      fail(std::current_exception());
      break;
    }
    next = operation.next;
    if (is_over(operation)) {
      remove(operation);
      moved = true;
    } else if (operation.role == Role::call) {
      ++running;
    } else {
      break;
    }
  }
  if (failure_ && may_call_host) moved |= wind_down();
  return moved;
}

void Backlog::drain_rings() noexcept {
  try {
    if (Node* const node = comm_.first_route_.node) node->queue_all_unexpected();
  } catch (const std::bad_alloc&) {
    return;  // The packet stays in its ring.
  }
}

bool Backlog::advance(Operation& operation) {
  if (operation.execution == nullptr) {
    if (operation.role == Role::call && operation.signatures != nullptr) {
      // All ranks reach the same verdict and none sends, so the communicator stays usable.
      operation.failure = operation.signatures->verdict(comm_.rank());
      if (operation.failure) return true;
    }
    begin(operation);
  }
  Execution& execution = *operation.execution;
  bool moved = false;
  {
    std::optional<Progress::Claim> claim;
    if (operation.call.reduction.calls_program) claim.emplace(operation.is_claimed);
    moved = execution.advance();
  }
  if (execution.finished()) conclude(operation);
  return moved;
}

void Backlog::begin(Operation& operation) {
  const Call& call = operation.call;
  call.begin();
  Execution& execution = comm_.engine().executions().borrow();
  comm_.start(execution, *operation.plan, call, operation.number, Execution::Mode::pending);
  execution.route().avoids_host = avoids_host_;
  operation.execution = &execution;
}

void Backlog::conclude(Operation& operation) {
  comm_.engine().executions().give_back(*std::exchange(operation.execution, nullptr));
  operation.call.end();
  if (operation.role == Role::epoch_check) Communicator::check_histories(operation.checksum);
}

void Backlog::fail(const std::exception_ptr& failure) noexcept {
  if (failure_) return;
  comm_.broken_ = true;
  failure_ = failure;
  // The others have heard of a time-out already, and none of their calls waits for its buffers.
  must_revoke_ = mpi::cause_of(failure).code != Code::timeout;
  // The blocking call is another thread's, or the one that this thread is waiting in.
  if (has_blocking_call_) send_notice(Notice::revoke, comm_.first_route_, comm_.rank());
}

void Backlog::abandon(Execution& execution) noexcept {
  execution.abandon();
  abandoned_.push_back(&execution);
}

bool Backlog::wind_down() noexcept {
  bool is_receiving = comm_.mailbox().abandon(failure_) || has_blocking_call_;
  for (Operation* operation = first_; operation != nullptr; operation = operation->next) {
    is_receiving |= operation->is_claimed;
    if (operation->is_claimed || operation->execution == nullptr) continue;
    abandon(*std::exchange(operation->execution, nullptr));
  }
  for (Execution* execution : abandoned_) is_receiving |= execution->outstanding().has_receives();
  if (is_receiving) return false;
  if (std::exchange(must_revoke_, false)) notify_others(Notice::revoke, comm_.first_route_);
  std::erase_if(abandoned_, [&](Execution* execution) {
    if (execution->outstanding().has_any(comm_.first_route_)) return false;
    if (execution->is_reusable()) comm_.engine().executions().give_back(*execution);
    return true;
  });
  if (!abandoned_.empty()) return false;
  while (first_ != nullptr) {
    first_->failure = failure_;
    remove(*first_);
  }
  return true;
}

void Backlog::remove(Operation& operation) noexcept {
  Operation** link = &first_;
  while (*link != &operation) link = &(*link)->next;
  *link = operation.next;
  if (*link == nullptr) end_ = link;
  if (operation.role == Role::call) {
    operation.signatures.reset();
    if (operation.is_watched) Progress::add_ended(operation);
    operation.pending.store(false, std::memory_order_release);
    return;
  }
  comm_.engine().checks().give_back(operation);
  checks_.fetch_sub(1, std::memory_order_release);
}

// Inside a catch block: a wait has failed, and with it every pending call.
void Backlog::give_up() noexcept {
  const Progress::Lock lock;
  if (first_ == nullptr || first_->is_claimed || failure_) return;
  try {
    try {
      throw;
    } catch (Stall& stall) {
      if (!is_over(*first_)) first_->execution->describe(stall);
      comm_.rethrow_with_report(*first_->plan, first_->call.shape, first_->number,
                                first_->role == Role::verification
                                    ? first_->signatures->collective()
                                    : std::optional<Collective>());
    }
  } catch (...) {
    fail(std::current_exception());
  }
  wind_down();
}

void Backlog::begin_blocking_call() {
  const Progress::Lock lock;
  if (failure_) Communicator::throw_broken();
  has_blocking_call_ = true;
}

void Backlog::end_blocking_call() noexcept {
  const Progress::Lock lock;
  has_blocking_call_ = false;
}

void Backlog::fail_blocking_call(Execution* execution, const std::exception_ptr& failure) noexcept {
  {
    const Progress::Lock lock;
    has_blocking_call_ = false;
    fail(failure);
    if (execution != nullptr) abandon(*execution);
    wind_down();
    if (!is_empty()) lock.enlist(*this);
  }
  drain();
}

bool Backlog::idle(Waiter& waiter) noexcept {
  if (comm_.is_broken()) waiter.stop_watching();
  try {
    return waiter.idle();
  } catch (...) {
    give_up();
    return false;
  }
}

template <typename Done>
void Backlog::wait_until(Done done) noexcept {
  if (done()) return;
  const Progress::Presence presence;
  for (Waiter waiter(&comm_.first_route_); !done();) idle(waiter);
}

void Backlog::wait(const Operation& operation) noexcept {
  wait_until([&] { return !operation.is_pending(); });
}

bool Backlog::test(Operation& operation) noexcept {
  const Progress::Presence presence;
  while (operation.is_pending() && idle(operation.waiter)) {
  }
  return !operation.is_pending();
}

void Backlog::wait_for_checks() noexcept {
  wait_until([&] { return checks_.load(std::memory_order_acquire) == 0; });
}

void Backlog::drain() noexcept {
  wait_until([&] { return !is_busy(); });
}

}  // namespace icc::core
