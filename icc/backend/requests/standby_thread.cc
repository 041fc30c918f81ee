#include "icc/backend/requests/standby_thread.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "icc/backend/requests/handles.h"
#include "icc/base/failure.h"
#include "icc/runtime/progress.h"
#include "icc/runtime/progress_thread.h"

namespace icc::core {
namespace {

using std::chrono::microseconds;

// Each look takes the core from the program for some microseconds.
constexpr microseconds kBetweenLooks{2000};
constexpr microseconds kShortestNap{50};
constexpr int kIdleLooksBeforeParking = 16;  // Waking it costs the program a system call.
constexpr int kPollsBeforeNap = 16;

}  // namespace

StandbyThread::StandbyThread(bool may_call_host) : may_call_host_(may_call_host) {
  if (!may_call_host) Progress::expect_thread_without_host();
  try {
    thread_ = std::thread([this] { run(); });
  } catch (const std::system_error&) {
    throw Failure(Code::malloc,
                  "a non-blocking call needs a thread, and none could be started; raise the limit "
                  "on processes, or set ICC_DISABLE=1");
  }
}

StandbyThread::~StandbyThread() {
  is_stopping_ = true;
  unpark();
  thread_.join();
}

void StandbyThread::run() {
  leave_signals_to_the_program();
  for (int idle_looks = 0; sleep_for(kBetweenLooks);) {
    if (may_call_host_) signal_ended_calls();
    const std::uint64_t turns = Progress::turns();
    if (std::exchange(turns_seen_, turns) != turns) {
      idle_looks = 0;
    } else if (Progress::is_busy()) {
      advance_while_neglected();
    } else if (++idle_looks >= kIdleLooksBeforeParking) {
      park();
    }
  }
}

void StandbyThread::advance_while_neglected() {
  std::uint64_t moves_seen = 0;
  microseconds nap = kShortestNap;
  for (int polls = 0; Progress::is_busy() && Progress::turns() == turns_seen_ && !is_stopping_;) {
    const std::uint64_t moves = Progress::advance_unattended(may_call_host_);
    if (may_call_host_) signal_ended_calls();
    if (std::exchange(moves_seen, moves) != moves) {
      polls = 0;
      nap = kShortestNap;
    } else if (++polls >= kPollsBeforeNap) {
      polls = kPollsBeforeNap - 2;  // One poll of the host may be needed to prepare the next.
      sleep_for(nap);
      nap = std::min(2 * nap, kBetweenLooks);
    }
  }
}

bool StandbyThread::sleep_for(microseconds time) {
  std::unique_lock lock(mutex_);
  return !woken_.wait_for(lock, time, [&] { return is_stopping_.load(); });
}

void StandbyThread::park() {
  std::unique_lock lock(mutex_);
  {
    const Progress::Lock progress;  // So whoever adds the next call sees the flag.
    is_parked_ = !Progress::is_busy() && !(may_call_host_ && Progress::has_ended());
  }
  woken_.wait(lock, [&] { return !is_parked_ || is_stopping_; });
}

void StandbyThread::unpark() {
  const std::scoped_lock lock(mutex_);
  is_parked_ = false;
  woken_.notify_one();
}

}  // namespace icc::core
