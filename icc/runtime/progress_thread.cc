#include "icc/runtime/progress_thread.h"

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <csignal>
#include <utility>

#include "icc/base/failure.h"
#include "icc/mpi/host.h"
#include "icc/runtime/progress.h"

namespace icc::core {
namespace {

// It shares a core with the program more often than not, so it soon takes to napping.
constexpr int kPollsAwake = 64;
constexpr std::chrono::microseconds kNap{50};

}  // namespace

void leave_signals_to_the_program() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

ProgressThread::ProgressThread() {
  if (!mpi::is_threaded()) {
    throw Failure(
        Code::setting,
        "the progress thread needs MPI_THREAD_MULTIPLE; ask MPI_Init_thread for it, or let iCC "
        "start MPI");
  }
  thread_ = std::thread([this] { run(); });
}

ProgressThread::~ProgressThread() {
  stopping_ = true;
  ++Progress::bell();
  Progress::bell().notify_all();
  thread_.join();
}

void ProgressThread::run() const {
  leave_signals_to_the_program();
  std::uint64_t moves_seen = 0;
  for (int polls = 0;; ++polls) {
    const std::uint32_t rings = Progress::bell();
    if (stopping_) return;
    if (!Progress::is_busy()) {
      Progress::bell().wait(rings);
      polls = 0;
    } else if (const std::uint64_t moves = Progress::advance();
               std::exchange(moves_seen, moves) != moves) {
      polls = 0;
    } else if (polls < kPollsAwake) {
      sched_yield();
    } else {
      polls = kPollsAwake;
      std::this_thread::sleep_for(kNap);
    }
  }
}

}  // namespace icc::core
