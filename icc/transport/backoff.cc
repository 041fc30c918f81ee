#include "icc/transport/backoff.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>
#include <utility>

#include "icc/transport/shm/node.h"

namespace icc::core {
namespace {

using namespace std::chrono_literals;

// After so long a wait, the time that a nap adds is a small part of it.
constexpr auto kAwake = 20ms;
constexpr auto kNap = 50us;

// After a nap it listens for traffic: after every second one twice as long, after every fourth four
// times as long, and so on, which finds dense traffic at once and sparse traffic in time.
constexpr auto kShortestListening = 1us;
constexpr int kMostDoublings = 8;

// The time awake that a slow poll earns, and one that is only rather slow, as in a stream of short
// messages. Interrupts and cache misses cause both too, but too seldom to keep a thread awake.
constexpr Clock::duration kForSlowPoll = 120us;
constexpr Clock::duration kForRatherSlowPoll = 4us;
constexpr Clock::duration kCertainlySlow = 2us;

// A thread that is waiting too hands the core back at once. One that computes keeps it for a whole
// time slice, and is then not offered it again until the end of the period. All processes have the
// same periods, so that two that share a core do not take each other for busy for ever.
constexpr auto kBetweenYields = 10us;
constexpr auto kTimeSlice = 500us;
using Period = std::chrono::duration<std::int64_t, std::ratio<4>>;
constexpr auto kWaiterMemory = 250ms;

// A yield that no thread takes up only delays the host's traffic, so the next one can wait.
constexpr auto kYieldToNobody = 2us;
constexpr auto kAfterYieldToNobody = 100us;

std::atomic<bool> is_oversubscribed = false;
std::atomic<Period> period_of_busy_thread;
std::atomic<Clock::time_point> several_waiters_until;
std::atomic<pthread_t> latest_waiter;

Period period_of(Clock::time_point time) {
  return std::chrono::floor<Period>(time.time_since_epoch());
}

// Whether the thread that would get this core may be one that a call is waiting for.
bool is_core_wanted(Clock::time_point now, Node* node) {
  if (pthread_equal(latest_waiter.load(std::memory_order_relaxed), pthread_self()) == 0) {
    if (latest_waiter.exchange(pthread_self()) != pthread_t{})
      several_waiters_until = now + kWaiterMemory;
  }
  if (node != nullptr) node->announce_cpu(sched_getcpu());
  return period_of_busy_thread.load(std::memory_order_relaxed) != period_of(now) ||
         now < several_waiters_until.load(std::memory_order_relaxed) ||
         (node != nullptr && node->shares_cpu());
}

}  // namespace

void set_always_yielding(bool oversubscribed) { is_oversubscribed = oversubscribed; }

Clock::time_point offer_core(Clock::time_point now, Node* node) {
  if (!is_oversubscribed.load(std::memory_order_relaxed) && !is_core_wanted(now, node)) return now;
  sched_yield();
  const Clock::time_point back = Clock::now();
  if (back - now > kTimeSlice) period_of_busy_thread = period_of(back);
  return back;
}

void Backoff::start(Clock::time_point now) {
  poll_began_ = awake_since_ = now;
  quickest_poll_ = usual_poll_ = kNap;
  awake_until_ = now + kAwake;
  next_yield_ = now + kBetweenYields;
  naps_ = 0;
}

// The usual poll follows the median, which grows when the machine is busy. It stays near the
// quickest, in case most polls are finding work.
Clock::duration Backoff::earned_by(Clock::duration poll) {
  if (poll >= kCertainlySlow) return kForSlowPoll;
  if (poll.count() == 0) return {};
  quickest_poll_ = std::min(quickest_poll_, poll);
  usual_poll_ = std::min(usual_poll_ + (poll > usual_poll_ ? 1ns : -1ns), 4 * quickest_poll_);
  if (poll > 4 * usual_poll_ + 150ns) return kForSlowPoll;
  return poll - usual_poll_ > std::min(usual_poll_ + 50ns, 250ns) ? kForRatherSlowPoll
                                                                  : Clock::duration{};
}

// Ranks that take turns on a core would keep one another awake. Short waits are spared the
// question.
bool Backoff::may_have_been_preempted(Clock::time_point now) {
  if (naps_ == 0 && now - awake_since_ < kAwake / 2) return true;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return std::exchange(preemptions_, usage.ru_nivcsw) != usage.ru_nivcsw;
}

bool Backoff::stays_awake(Clock::time_point now) {
  const Clock::duration poll = now - std::exchange(poll_began_, now);
  if (!is_oversubscribed.load(std::memory_order_relaxed) || !may_have_been_preempted(now)) {
    // The caches are cold after a nap, so a poll earns no more than half the time since.
    const Clock::duration earned = std::min(earned_by(poll), (now - awake_since_) / 2);
    awake_until_ = std::min(std::max(awake_until_, now) + earned, now + kAwake);
  }
  return now < awake_until_;
}

void Backoff::wake(Clock::time_point now) {
  poll_began_ = awake_since_ = now;
  awake_until_ =
      now + kShortestListening * (1 << std::min(std::countr_zero(++naps_), kMostDoublings));
  next_yield_ = now + kBetweenYields;
}

void Backoff::pause(Clock::time_point now, Node* node) {
  if (stays_awake(now)) return yield_if_due(now, node);
  std::this_thread::sleep_for(kNap);
  wake(Clock::now());
}

void Backoff::yield_if_due(Clock::time_point now, Node* node) {
  if (now < next_yield_ && !is_oversubscribed.load(std::memory_order_relaxed)) return;
  poll_began_ = offer_core(now, node);
  next_yield_ =
      poll_began_ + (poll_began_ - now < kYieldToNobody ? kAfterYieldToNobody : kBetweenYields);
}

}  // namespace icc::core
