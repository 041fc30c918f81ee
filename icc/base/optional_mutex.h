// A lock for short spells, which costs nothing in a program that calls MPI from one thread at a
// time.
#pragma once

#include <sched.h>

#include <atomic>

namespace icc::core {

class OptionalMutex {
 public:
  constexpr explicit OptionalMutex(bool needed) : needed_(needed) {}

  void lock() {
    while (needed_ && held_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() {
    if (needed_) held_.store(false, std::memory_order_release);
  }

 private:
  bool needed_;
  std::atomic<bool> held_ = false;
};

}  // namespace icc::core
