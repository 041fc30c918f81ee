// A mutex that costs nothing in a program that calls MPI from one thread at a time.
#pragma once

#include <mutex>

namespace icc::core {

class OptionalMutex {
 public:
  explicit OptionalMutex(bool needed) : needed_(needed) {}

  void lock() {
    if (needed_) mutex_.lock();
  }
  void unlock() {
    if (needed_) mutex_.unlock();
  }

 private:
  bool needed_;
  std::mutex mutex_;
};

}  // namespace icc::core
