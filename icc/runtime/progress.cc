#include "icc/runtime/progress.h"

#include <pthread.h>
#include <sched.h>

#include "icc/runtime/backlog.h"
#include "icc/runtime/mailbox.h"

namespace icc::core {
namespace {

// A ring that is full of other calls' packets is emptied after so many turns without a move.
constexpr int kIdleTurnsPerDraining = 1024;

constinit bool has_threads = true;
constinit bool has_thread_without_host = false;
constinit std::atomic<bool> locked = false;
constinit std::atomic<int> contenders = 0;  // Those who merely advance give way to them.
constinit std::atomic<std::uint64_t> moves = 0;
constinit std::atomic<std::uint64_t> turns_given = 0;
constinit int idle_turns = 0;
constinit std::atomic<int> present = 0;
constinit std::atomic<Operation*> first_ended = nullptr;
constinit std::atomic<std::uint32_t> rings = 0;
constinit Backlog* first_busy = nullptr;
constinit std::atomic<int> busy_backlogs = 0;
constinit std::atomic<pthread_t> latest_starter{};
constinit thread_local int passings = 0;
constinit thread_local int pauses = 0;

// An atomic exchange waits for the packets just written to reach the other core.
bool try_lock() {
  if (locked.load(std::memory_order_relaxed)) return false;
  if (has_threads || has_thread_without_host)
    return !locked.exchange(true, std::memory_order_acquire);
  locked.store(true, std::memory_order_relaxed);
  return true;
}

void lock() {
  if (try_lock()) return;
  ++contenders;
  while (!try_lock()) sched_yield();
  --contenders;
}

void unlock() { locked.store(false, std::memory_order_release); }

void count_turn() {
  turns_given.store(turns_given.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

bool gives_way() { return contenders.load(std::memory_order_relaxed) > 0 || pauses > 0; }

void wake() {
  Waiter::set_background(Progress::advance);
  if (!has_threads) return;
  ++rings;
  rings.notify_all();
}

}  // namespace

void Progress::expect_thread_without_host() { has_thread_without_host = true; }

bool Progress::Presence::enter() {
  if (!has_thread_without_host) return false;
  const Lock lock;
  ++present;
  return true;
}

void Progress::Presence::leave() { --present; }

void Progress::expect_threads(bool expected) { has_threads = expected; }

Progress::Lock::Lock() { lock(); }

Progress::Lock::~Lock() { unlock(); }

void Progress::Lock::enlist(Backlog& backlog) const {
  latest_starter.store(pthread_self(), std::memory_order_relaxed);
  count_turn();
  if (backlog.is_busy()) return;
  busy_backlogs.store(busy_backlogs + 1, std::memory_order_relaxed);
  backlog.busy_.store(true, std::memory_order_relaxed);
  backlog.next_busy_ = first_busy;
  backlog.previous_busy_ = nullptr;
  first_busy = &backlog;
  if (backlog.next_busy_ != nullptr) {
    backlog.next_busy_->previous_busy_ = &backlog;
    return;
  }
  wake();
}

void Progress::Lock::announce_messages() const {
  latest_starter.store(pthread_self(), std::memory_order_relaxed);
  if (!is_busy()) wake();
}

Progress::Claim::Claim(bool& is_claimed) : is_claimed_(is_claimed) {
  is_claimed_ = true;
  unlock();
}

Progress::Claim::~Claim() {
  lock();
  is_claimed_ = false;
}

Progress::Pause::Pause() { ++pauses; }

Progress::Pause::~Pause() { --pauses; }

std::uint64_t Progress::advance() noexcept {
  if (gives_way() || !try_lock()) return moves.load(std::memory_order_relaxed);
  count_turn();
  return advance_and_unlock(true, kIdleTurnsPerDraining);
}

std::uint64_t Progress::advance_unattended(bool may_call_host) noexcept {
  if (gives_way() || !try_lock()) return moves.load(std::memory_order_relaxed);
  if (present == 0) return advance_and_unlock(may_call_host, 1);
  unlock();
  return moves.load(std::memory_order_relaxed);
}

std::uint64_t Progress::advance_and_unlock(bool may_call_host, int idle_limit) noexcept {
  bool moved = may_call_host && Mailbox::advance_all();
  for (Backlog* next = first_busy; next != nullptr;) {
    Backlog& backlog = *next;
    if (may_call_host || backlog.avoids_host_) moved |= backlog.advance(may_call_host);
    next = backlog.next_busy_;
    if (!backlog.is_empty()) continue;
    Backlog* const previous = backlog.previous_busy_;
    (previous != nullptr ? previous->next_busy_ : first_busy) = next;
    if (next != nullptr) next->previous_busy_ = previous;
    busy_backlogs.store(busy_backlogs - 1, std::memory_order_relaxed);
    backlog.busy_.store(false, std::memory_order_release);  // Its owner may now destroy it.
  }
  if (first_busy == nullptr) {
    if (!Mailbox::is_any_busy()) Waiter::set_background(nullptr);
  } else if (!moved && ++idle_turns >= idle_limit) {
    idle_turns = 0;
    first_busy->drain_rings();
  }
  const std::uint64_t count = moves.load(std::memory_order_relaxed) + (moved ? 1 : 0);
  moves.store(count, std::memory_order_relaxed);
  unlock();
  return count;
}

void Progress::advance_in_passing() noexcept {
  constexpr int kBacklogsPerCall = 32;
  // Other threads may ask for their rank, but must not enter MPI.
  if (!has_threads && pthread_equal(latest_starter, pthread_self()) == 0) return;
  if (++passings * kBacklogsPerCall < busy_backlogs) return;
  passings = 0;
  advance();
}

std::uint64_t Progress::turns() { return turns_given.load(std::memory_order_relaxed); }

void Progress::add_ended(Operation& operation) noexcept {
  operation.next = first_ended.load(std::memory_order_relaxed);
  first_ended.store(&operation, std::memory_order_relaxed);
}

bool Progress::has_ended() { return first_ended.load(std::memory_order_relaxed) != nullptr; }

Operation* Progress::take_ended() noexcept {
  if (!has_ended() || !try_lock()) return nullptr;
  Operation* const ended = first_ended.load(std::memory_order_relaxed);
  first_ended.store(nullptr, std::memory_order_relaxed);
  unlock();
  return ended;
}

std::atomic<std::uint32_t>& Progress::bell() { return rings; }

}  // namespace icc::core
