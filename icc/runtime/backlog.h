// A communicator's pending calls. They begin in the order in which they were started, which is the
// same on all ranks, so the oldest can always finish.
#pragma once

#include <atomic>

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

  // Never waits for another rank. A gate or a fence goes back to the World's pool when it is over.
  void add(Operation& operation) noexcept;

  // A failure, such as a time-out, is left in the operations.
  void wait(const Operation& operation) noexcept;
  bool test(Operation& operation) noexcept;
  void wait_for_checks() noexcept;  // The gates and the fences.
  void drain() noexcept;

 private:
  friend class Progress;

  template <typename Done>
  void wait_until(Done done) noexcept;
  bool idle(Patience& patience) noexcept;
  void give_up() noexcept;

  // These need the progress lock.
  bool advance() noexcept;
  bool advance(Operation& operation);
  void begin(Operation& operation);
  void conclude(Operation& operation);
  void fail(Operation& operation, const std::exception_ptr& failure) noexcept;
  void remove(Operation** link) noexcept;

  Communicator& comm_;
  Operation* first_ = nullptr;
  Operation** end_ = &first_;
  std::atomic<int> checks_ = 0;
  std::atomic<bool> busy_ = false;
  Backlog* next_busy_ = nullptr;
};

}  // namespace icc::core
