// The pending calls. Whoever waits for one polls it, and the background thread polls the others.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "icc/base/immortal.h"
#include "icc/torch/native/calls.h"

namespace icc::torch {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kNap = 50us;
constexpr auto kWaiterAwake = 20ms;

// The background thread shares a core with the program. A test that takes this long has moved data,
// and then the peer is probably awake too.
constexpr auto kBusyTest = 4us;
constexpr auto kBackgroundAwake = 100us;

// To wake that thread would cost more than a short call, so while calls are frequent it looks for
// new ones by itself.
constexpr auto kBetweenLooks = 1ms;
constexpr int kLooksBeforeSleep = 200;
constexpr auto kBetweenReturns = 250ms;

thread_local std::string latest_error;

struct Request {
  // Under the mutex. Returns whether it has ended.
  bool test() {
    if (outcome != kPending) return true;
    long is_over = 0;
    if (!succeeds(iCC_g_Test(&handle, &is_over))) {
      error = latest_error;
      outcome = kFailed;
    } else if (is_over != 0) {
      outcome = status.source == iCC_g_PROC_NULL ? kCancelled : status.source;
    }
    return outcome != kPending;
  }

  bool wait(Clock::duration longest) {
    if (test()) return true;
    if (longest.count() == 0) return false;
    const Clock::time_point start = Clock::now();
    Clock::time_point before = start;
    if (awake_until == Clock::time_point{}) awake_until = start + kWaiterAwake;
    while (!test()) {
      const Clock::time_point now = Clock::now();
      if (now - start > longest) return false;
      if (now - before > kBusyTest) awake_until = std::max(awake_until, now + 2 * (now - before));
      if (now > awake_until) std::this_thread::sleep_for(kNap);
      before = now > awake_until ? Clock::now() : now;
    }
    return true;
  }

  std::mutex mutex;
  iCC_g_Request handle = iCC_g_REQUEST_NULL;
  iCC_g_Status status{};
  long outcome = kPending;
  std::string error;
  Clock::time_point awake_until;
};

struct Requests {
  std::shared_ptr<Request> find(long number) {
    const std::scoped_lock lock(mutex);
    const auto found = all.find(number);
    return found == all.end() ? nullptr : found->second;
  }

  long add(std::shared_ptr<Request> request) {
    const std::scoped_lock lock(mutex);
    all.emplace(++latest, std::move(request));
    if (is_asleep) changed.notify_one();
    return latest;
  }

  // Waits until some were started before the last look, or are in a hurry, and lists those. Returns
  // false if it is to stop.
  bool list_due(std::vector<std::pair<long, std::shared_ptr<Request>>>& due) {
    std::unique_lock lock(mutex);
    for (int looks = 0; !is_stopped && (all.empty() || all.begin()->first > last_due); ++looks) {
      const long seen = latest;
      is_asleep = looks > kLooksBeforeSleep && all.empty();
      if (is_asleep) {
        changed.wait(lock);
      } else {
        changed.wait_for(lock, kBetweenLooks);
      }
      if (latest != seen) looks = 0;
      is_asleep = false;
      last_due = std::max(last_due, seen);
    }
    due.assign(all.begin(), all.end());
    last_due = latest;
    return !is_stopped;
  }

  std::mutex starting;  // iCC takes one thread at a time in a communicator's collectives.
  std::mutex mutex;
  std::condition_variable changed;
  std::map<long, std::shared_ptr<Request>> all;
  long latest = 0;
  long last_due = 0;
  bool is_asleep = false;
  bool is_stopped = false;
};

Requests& requests() {
  static Immortal<Requests> instance;
  return instance.value;
}

}  // namespace

bool succeeds(long code) {
  if (code == iCC_g_OK) return true;
  latest_error = iCC_g_Error_detail();
  // It begins with the name of a C function, which the script never called.
  latest_error.erase(0, latest_error.find(' ') + 1);
  return false;
}

}  // namespace icc::torch

using namespace icc::torch;

const char* icc_torch_error() { return latest_error.c_str(); }

long icc_torch_start(const Call* call) try {
  auto request = std::make_shared<Request>();
  {
    const std::scoped_lock lock(requests().starting);
    if (!succeeds(start(*call, &request->status, &request->handle))) return -1;
  }
  request->wait(std::chrono::microseconds(call->microseconds));
  if (request->outcome == 0 && call->kind != Kind::receive) return 0;
  return requests().add(std::move(request));
} catch (const std::bad_alloc&) {
  std::terminate();  // iCC may be using the caller's buffers.
}

long icc_torch_wait(long number, long microseconds) {
  const std::shared_ptr<Request> request = requests().find(number);
  if (request == nullptr) return kPending;
  std::unique_lock lock(request->mutex, std::defer_lock);
  if (microseconds > 0) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return kPending;
  }
  request->wait(std::chrono::microseconds(microseconds));
  if (request->outcome == kFailed) latest_error = request->error;
  return request->outcome;
}

bool icc_torch_cancel(long number) {
  const std::shared_ptr<Request> request = requests().find(number);
  if (request == nullptr) return false;
  const std::scoped_lock lock(request->mutex);
  long is_cancelled = 0;
  return !request->test() && iCC_g_Cancel(&request->handle, &is_cancelled) == iCC_g_OK &&
         is_cancelled != 0;
}

void icc_torch_free(long number) {
  const std::scoped_lock lock(requests().mutex);
  requests().all.erase(number);
}

long icc_torch_advance() {
  std::vector<std::pair<long, std::shared_ptr<Request>>> due;
  const Clock::time_point start = Clock::now();
  Clock::time_point awake_until = start + kBackgroundAwake;
  while (requests().list_due(due)) {
    const Clock::time_point before = Clock::now();
    if (before - start > kBetweenReturns) return 0;
    bool has_tested = false;
    for (const auto& [number, request] : due) {
      const std::unique_lock lock(request->mutex, std::try_to_lock);
      if (!lock || request->outcome != kPending) continue;
      // One test advances them all, but each must be asked.
      has_tested = true;
      if (request->test()) return number;
    }
    const Clock::time_point now = Clock::now();
    if (!has_tested) {
      std::this_thread::sleep_for(kBetweenLooks);
    } else if (now - before > kBusyTest * due.size()) {
      awake_until = now + kBackgroundAwake;
    } else if (now > awake_until) {
      std::this_thread::sleep_for(now - start > kWaiterAwake ? kBetweenLooks / 4 : kNap);
    }
  }
  return -1;
}

void icc_torch_hurry(long number) {
  const std::scoped_lock lock(requests().mutex);
  requests().last_due = std::max(requests().last_due, number);
  requests().changed.notify_one();
}

void icc_torch_stop() {
  const std::scoped_lock lock(requests().mutex);
  requests().is_stopped = true;
  requests().changed.notify_one();
}
