// Advances the pending calls of all communicators, on whichever thread is in the library.
#pragma once

#include <atomic>
#include <cstdint>

#include "icc/transport/waiter.h"

namespace icc::core {

class Backlog;
struct Operation;

class Progress {
 public:
  // Guards every backlog and its operations.
  class Lock {
   public:
    Lock();
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

    void enlist(Backlog& backlog) const;  // It stays until it is empty.
    void announce_messages() const;       // A mailbox is busy.
  };

  // Lets go of the lock for as long as it exists, so that the program's own operator can run. The
  // flag tells other threads to leave one operation alone meanwhile. Its backlog must be enlisted.
  class Claim {
   public:
    explicit Claim(bool& is_claimed);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    bool& is_claimed_;
  };

  // While one exists this thread advances nothing, for it may be in the middle of a message.
  class Pause {
   public:
    Pause();
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
  };

  // Below MPI_THREAD_MULTIPLE the engine's rings and pools have no locks. Whoever uses them without
  // the progress lock has one of these, which keeps a thread without the host away.
  class Presence {
   public:
    Presence() : is_counted_(is_busy() && enter()) {}
    ~Presence() {
      if (is_counted_) [[unlikely]]
        leave();
    }
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;

   private:
    static bool enter();
    static void leave();

    bool is_counted_;
  };

  static void expect_threads(bool expected);  // Before any call is pending.
  static void expect_thread_without_host();   // Before that thread starts.

  static bool is_busy() { return Waiter::has_background(); }

  // Gives each pending call a turn, unless another thread is doing so. Returns a count that grows
  // whenever any thread moves one.
  static std::uint64_t advance() noexcept;

  // The same from a call that does not wait. With many communicators busy, only every few calls.
  static void advance_in_passing() noexcept;

  // The same from a thread that stands in for the program. If that must not call MPI, only for the
  // backlogs that avoid the host.
  static std::uint64_t advance_unattended(bool may_call_host) noexcept;

  // Grows whenever a call becomes pending or advance() runs.
  static std::uint64_t turns();

  // The watched operations that have ended since the last time, linked by `next`. It gives none
  // while the lock is taken.
  static Operation* take_ended() noexcept;
  static bool has_ended();
  static void add_ended(Operation& operation) noexcept;  // Under the lock.

  // Changes, and notifies, when the first call becomes pending.
  static std::atomic<std::uint32_t>& bell();

 private:
  static std::uint64_t advance_and_unlock(bool may_call_host, int idle_limit) noexcept;
};

}  // namespace icc::core
