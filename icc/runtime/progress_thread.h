// Advances pending calls while the program computes, or waits in MPI.
#pragma once

#include <atomic>
#include <thread>

namespace icc::core {

void leave_signals_to_the_program();  // On a thread of ours.

class ProgressThread {
 public:
  ProgressThread();  // Throws unless MPI takes calls from any thread.
  ~ProgressThread();
  ProgressThread(const ProgressThread&) = delete;
  ProgressThread& operator=(const ProgressThread&) = delete;

 private:
  void run() const;

  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace icc::core
