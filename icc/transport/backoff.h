// What a waiting thread does with its core between two polls.
//
// It keeps polling while the host has traffic to serve, and otherwise takes to napping. No host
// says whether a poll did any work, but one that did takes several times as long as one that did
// not.
#pragma once

#include <chrono>

namespace icc::core {

class Node;

using Clock = std::chrono::steady_clock;

// With more ranks than cores, spinning only keeps the awaited rank from running.
void set_always_yielding(bool oversubscribed);

// Yields, unless that would only give a time slice to a busy thread. Returns when it got the core
// back.
Clock::time_point offer_core(Clock::time_point now, Node* node);

class Backoff {
 public:
  void start(Clock::time_point now);

  // After a poll that ended at `now`. `node` may be null.
  void pause(Clock::time_point now, Node* node);
  void yield_if_due(Clock::time_point now, Node* node);  // For a thread that must not nap.

  // The two halves of pause(): what it decides, and what it does after a nap.
  bool stays_awake(Clock::time_point now);
  void wake(Clock::time_point now);

 private:
  Clock::duration earned_by(Clock::duration poll);
  bool may_have_been_preempted(Clock::time_point now);

  Clock::time_point poll_began_;
  Clock::duration quickest_poll_{};
  Clock::duration usual_poll_{};
  Clock::time_point awake_since_;
  Clock::time_point awake_until_;
  Clock::time_point next_yield_;
  unsigned naps_ = 0;
  long preemptions_ = 0;
};

}  // namespace icc::core
