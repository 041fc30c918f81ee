// Where the host has no progress hook, this thread advances the pending calls that the program has
// neglected for a while, since it may be blocked in the host. Otherwise it sleeps.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

namespace icc::core {

class StandbyThread {
 public:
  explicit StandbyThread(bool may_call_host);
  ~StandbyThread();
  StandbyThread(const StandbyThread&) = delete;
  StandbyThread& operator=(const StandbyThread&) = delete;

  // After a call has joined its backlog.
  void watch() {
    if (is_parked_.load(std::memory_order_relaxed)) [[unlikely]]
      unpark();
  }

 private:
  void run();
  void advance_while_neglected();
  bool sleep_for(std::chrono::microseconds time);  // False if it is to stop.
  void park();
  void unpark();

  bool may_call_host_;
  std::atomic<bool> is_parked_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::uint64_t turns_seen_ = 0;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::thread thread_;
};

}  // namespace icc::core
