// How to wait: spin briefly, then yield the core, and at length sleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

namespace icc::core {

struct Route;

// With more ranks than cores, spinning only keeps the awaited rank from running.
void set_crowded(bool crowded);

// A wait with no progress for so long throws a Stall. 0 means never.
void set_time_limit(double seconds);

// Makes the other members' waits throw one too, as hearsay.
void raise_alarm(const Route& route);

class Patience {
 public:
  // A program that tests may do anything between two polls, for any length of time.
  enum class Caller : bool { waits, tests };

  // Work that any wait helps along. It returns a count that grows whenever some of it gets done.
  using Background = std::uint64_t (*)() noexcept;
  static void set_background(Background work) { background.store(work, std::memory_order_relaxed); }
  static bool has_background() { return background.load(std::memory_order_relaxed) != nullptr; }

  // With the route of a call, it also keeps the host's own traffic moving while that call waits on
  // shared memory, and throws if a neighbour in the call has died.
  explicit Patience(const Route* route = nullptr, Caller caller = Caller::waits)
      : route_(route), caller_(caller) {}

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
    turns_ = 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  friend void set_crowded(bool crowded);
  static std::atomic<long> spins;
  static std::atomic<Background> background;

  void give_way();
  void poll_host() const;
  void look_around(bool for_the_first_time);
  void check_time_limit(Clock::duration waited) const;

  const Route* route_;
  Caller caller_;
  std::uint64_t moves_seen_ = 0;
  long polls_ = 0;
  long turns_ = 0;
  bool sleeps_ = false;
  Clock::time_point since_;
  Clock::time_point next_roll_call_;
};

}  // namespace icc::core
