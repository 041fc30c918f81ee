// A reader-writer lock in shared memory. A waiting writer keeps new readers out, so that ranks that
// poll a flag cannot stop it being set.
#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

namespace icc::gmr {

class alignas(64) SliceLock {
 public:
  void lock() {
    while ((state_.fetch_or(kWriter, std::memory_order_acquire) & kWriter) != 0)
      wait_for_none_of(kWriter);
    wait_for_none_of(~kWriter);
  }
  void unlock() { state_.fetch_and(~kWriter, std::memory_order_release); }

  void lock_shared() {
    while ((state_.fetch_add(kReader, std::memory_order_acquire) & kWriter) != 0) {
      unlock_shared();
      wait_for_none_of(kWriter);
    }
  }
  void unlock_shared() { state_.fetch_sub(kReader, std::memory_order_release); }

 private:
  static constexpr std::uint32_t kWriter = 1;
  static constexpr std::uint32_t kReader = 2;
  static constexpr int kSpins = 1000;

  void wait_for_none_of(std::uint32_t bits) const {
    for (int polls = 0; (state_.load(std::memory_order_acquire) & bits) != 0;) {
      if (polls < kSpins) {
        ++polls;
      } else {
        sched_yield();
      }
    }
  }

  std::atomic<std::uint32_t> state_ = 0;
};

}  // namespace icc::gmr
