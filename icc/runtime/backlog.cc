#include "icc/runtime/backlog.h"

#include <utility>

#include "icc/runtime/communicator.h"
#include "icc/runtime/progress.h"
#include "icc/runtime/testimonies.h"
#include "icc/transport/stall.h"

namespace icc::core {
namespace {

using Role = Operation::Role;

bool is_over(const Operation& operation) { return operation.execution == nullptr; }

void describe(Stall& stall, const Operation& operation) {
  if (is_over(operation)) return;
  if (const BriefPlan* brief = operation.brief()) return brief->describe(stall, operation.position);
  operation.execution->describe(stall);
}

}  // namespace

void Backlog::add(Operation& operation) noexcept {
  operation.next = nullptr;
  operation.failure = nullptr;
  operation.patience = Patience(&comm_.first_route_, Patience::Caller::tests);
  operation.pending.store(true, std::memory_order_relaxed);
  const Progress::Lock lock;
  if (operation.role != Role::call) ++checks_;
  *std::exchange(end_, &operation.next) = &operation;
  advance();
  if (first_ != nullptr) lock.enlist(*this);
}

bool Backlog::advance() noexcept {
  bool moved = false;
  int running = 0;
  for (Operation** link = &first_; *link != nullptr && running < kMostRunning;) {
    Operation& operation = **link;
    if (operation.role == Role::fence && running > 0) break;
    try {
      moved |= advance(operation);
    } catch (...) {
      fail(operation, std::current_exception());
    }
    if (is_over(operation)) {
      remove(link);
      moved = true;
    } else if (operation.role == Role::call) {
      ++running;
      link = &operation.next;
    } else {
      break;
    }
  }
  return moved;
}

bool Backlog::advance(Operation& operation) {
  if (comm_.is_broken()) Communicator::throw_broken();
  if (operation.execution == nullptr) {
    if (operation.role == Role::call && operation.testimonies != nullptr) {
      // All ranks reach the same verdict and none sends, so the communicator stays usable.
      operation.failure = operation.testimonies->verdict(comm_.rank());
      if (operation.failure) return true;
    }
    begin(operation);
  }
  Execution& execution = *operation.execution;
  const BriefPlan* const brief = operation.brief();
  const bool moved = brief != nullptr ? brief->advance(comm_.route_of(operation.number),
                                                       execution.operands(), operation.position)
                                      : execution.advance();
  if (brief != nullptr ? brief->is_end(operation.position) : execution.finished())
    conclude(operation);
  return moved;
}

void Backlog::begin(Operation& operation) {
  const Call& call = operation.call;
  if (!moves_own_block_last(call.shape.collective)) operation.move_own_block();
  Execution& execution = comm_.world().executions().borrow();
  execution.bind(call.input, call.output, call.reduction);
  operation.position = {};
  if (operation.brief() == nullptr)
    execution.start(operation.plan->plan, comm_.route_of(operation.number));
  operation.execution = &execution;
}

void Backlog::conclude(Operation& operation) {
  comm_.world().executions().give_back(*std::exchange(operation.execution, nullptr));
  if (moves_own_block_last(operation.call.shape.collective)) operation.move_own_block();
  if (operation.role == Role::fence) Communicator::check_histories(operation.bounds);
}

void Backlog::fail(Operation& operation, const std::exception_ptr& failure) noexcept {
  comm_.broken_ = true;
  operation.failure = failure;
  if (operation.execution == nullptr) return;
  std::exchange(operation.execution, nullptr)->abandon();
}

void Backlog::remove(Operation** link) noexcept {
  Operation& operation = **link;
  *link = operation.next;
  if (*link == nullptr) end_ = link;
  if (operation.role == Role::call) {
    operation.testimonies.reset();
    operation.pending.store(false, std::memory_order_release);
    return;
  }
  // The host may still be using the buffers of one that failed.
  if (!operation.failure) comm_.world().checks().give_back(operation);
  checks_.fetch_sub(1, std::memory_order_release);
}

// Inside a catch block: a wait has failed, and with it every pending call.
void Backlog::give_up() noexcept {
  const Progress::Lock lock;
  if (first_ == nullptr) return;
  std::exception_ptr failure;
  try {
    try {
      throw;
    } catch (Stall& stall) {
      describe(stall, *first_);
      comm_.rethrow_with_report(*first_->plan, first_->call.shape.collective, first_->number,
                                first_->role == Role::gate ? first_->testimonies->collective()
                                                           : std::optional<Collective>());
    }
  } catch (...) {
    failure = std::current_exception();
  }
  while (first_ != nullptr) {
    fail(*first_, failure);
    remove(&first_);
  }
}

bool Backlog::idle(Patience& patience) noexcept {
  try {
    return patience.idle();
  } catch (...) {
    give_up();
    return false;
  }
}

template <typename Done>
void Backlog::wait_until(Done done) noexcept {
  for (Patience patience(&comm_.first_route_); !done();) idle(patience);
}

void Backlog::wait(const Operation& operation) noexcept {
  wait_until([&] { return !operation.is_pending(); });
}

bool Backlog::test(Operation& operation) noexcept {
  while (operation.is_pending() && idle(operation.patience)) {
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
