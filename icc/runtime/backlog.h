// A communicator's pending calls. They begin in the order in which they were started, which is the
// same on all ranks, so the oldest can always finish.
//
// Once a call has failed halfway, all of them fail, and the communicator is revoked. They stay
// pending until no other rank can reach their buffers.
#pragma once

#include <atomic>
#include <exception>
#include <vector>

#include "icc/runtime/operation.h"
#include "icc/transport/route.h"

namespace icc::core {

class Communicator;

class Backlog {
 public:
  // Later calls wait their turn, which bounds the working memory.
  static constexpr int kMostRunning = 16;

  explicit Backlog(Communicator& comm) : comm_(comm) {}

  bool is_busy() const { return busy_.load(std::memory_order_acquire); }

  // From now on its calls make no call of MPI unless they fail. All members must share memory, and
  // no operator may be the program's own.
  void avoid_host() { avoids_host_ = true; }

  // Never waits for another rank. A verification or an epoch check goes back to the Engine's pool
  // when it is over.
  void add(Operation& operation) noexcept;

  // A failure, such as a time-out, is left in the operations.
  void wait(const Operation& operation) noexcept;
  bool test(Operation& operation) noexcept;
  void wait_for_checks() noexcept;  // The verifications and the epoch checks.
  void drain() noexcept;

  // Around a blocking call that is made while this is busy. The first throws if a call has failed.
  void begin_blocking_call();
  void end_blocking_call() noexcept;

  // Instead of the second, busy or not. It returns when the call may. `execution` may be null.
  void fail_blocking_call(Execution* execution, const std::exception_ptr& failure) noexcept;

  // With the progress lock, when a message has failed. Returns whether all calls are over.
  bool fail_with_messages(const std::exception_ptr& failure) noexcept {
    fail(failure);
    return wind_down();
  }

 private:
  friend class Progress;

  template <typename Done>
  void wait_until(Done done) noexcept;
  bool idle(Waiter& waiter) noexcept;
  void give_up() noexcept;

  // These need the progress lock. Advancing lets go of it while the program's own operator may run.
  bool is_empty() const { return first_ == nullptr && abandoned_.empty(); }
  bool advance(bool may_call_host = true) noexcept;
  void drain_rings() noexcept;
  bool advance(Operation& operation);
  void begin(Operation& operation);
  void conclude(Operation& operation);
  void fail(const std::exception_ptr& failure) noexcept;
  void abandon(Execution& execution) noexcept;
  bool wind_down() noexcept;
  void remove(Operation& operation) noexcept;

  Communicator& comm_;
  Operation* first_ = nullptr;
  Operation** end_ = &first_;
  std::atomic<int> checks_ = 0;
  std::atomic<bool> busy_ = false;
  Backlog* previous_busy_ = nullptr;
  Backlog* next_busy_ = nullptr;

  bool avoids_host_ = false;
  bool has_blocking_call_ = false;
  std::exception_ptr failure_;  // The first.
  std::vector<Execution*> abandoned_;
  bool must_revoke_ = false;
};

}  // namespace icc::core
