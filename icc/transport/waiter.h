// One wait. It keeps other work moving, and throws if what it waits for will never come.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "icc/transport/backoff.h"
#include "icc/transport/route.h"

namespace icc::core {

void set_oversubscribed(bool oversubscribed);

class Waiter {
 public:
  // A program that tests may do anything between two polls, for any length of time.
  enum class Caller : bool { waits, tests };

  // Work that any wait helps along. It returns a count that grows whenever some of it gets done.
  using Background = std::uint64_t (*)() noexcept;
  static void set_background(Background work) { background.store(work, std::memory_order_release); }
  static bool has_background() { return background.load(std::memory_order_acquire) != nullptr; }

  // With the route of a call, it also keeps the host's own traffic moving while that call waits on
  // shared memory, and throws if a member has given up or a local peer in the call has died.
  explicit Waiter(const Route* route, Caller caller = Caller::waits)
      : route_(route), caller_(caller) {}
  // After so many seconds with no progress it throws a Stall, as it does after a route's.
  explicit Waiter(double time_limit = 0) : time_limit_(time_limit) {}

  // After each poll that found nothing to do. Returns whether the background work has moved.
  bool idle() {
    if (const Background work = background.load(std::memory_order_relaxed)) [[unlikely]] {
      const std::uint64_t moves = work();
      if (std::exchange(moves_seen_, moves) != moves) {
        reset();
        return true;
      }
    }
    if (++polls_ > spins.load(std::memory_order_relaxed) || caller_ == Caller::tests) give_way();
    return false;
  }

  void reset() {
    polls_ = 0;
    is_timed_ = false;
  }

  void stop_watching() { watches_ = false; }  // It never throws after this.

 private:
  friend void set_oversubscribed(bool oversubscribed);
  static std::atomic<long> spins;
  static std::atomic<Background> background;

  void give_way();
  void look_around(Clock::time_point now);
  void check_time_limit(Clock::duration waited) const;

  const Route* route_ = nullptr;
  double time_limit_ = 0;
  Caller caller_ = Caller::waits;
  bool watches_ = true;
  bool is_timed_ = false;  // The members after polls_ are set.
  std::uint64_t moves_seen_ = 0;
  long polls_ = 0;
  Backoff backoff_;
  Clock::time_point since_;
  Clock::time_point next_look_;
  Clock::time_point next_liveness_check_;
};

}  // namespace icc::core
