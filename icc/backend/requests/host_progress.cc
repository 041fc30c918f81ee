#include "icc/backend/requests/host_progress.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

#include "icc/backend/requests/handles.h"
#include "icc/backend/requests/request_table.h"
#include "icc/backend/requests/standby_thread.h"
#include "icc/mpi/poll.h"
#include "icc/runtime/progress.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

// Which calls a rank can keep moving, from the fewest to the most.
enum class Reach : std::uint8_t { unseen_requests, none, shared_memory, all };

enum class Means : std::uint8_t { open_mpi_hook, mpich_hook, thread };

constinit Reach reach = Reach::unseen_requests;  // The least of all ranks.
constinit bool sees_completion = true;           // On all ranks.
constinit Means means = Means::thread;
constinit bool is_threaded = false;
constinit std::mutex set_up_mutex;
constinit std::atomic<StandbyThread*> standby = nullptr;
constinit std::atomic<bool> is_ending = false;

// Neither host's is in its mpi.h in every version, so they are looked up by name.
int (*opal_progress_register)(int (*hook)()) = nullptr;
int (*async_start)(int (*poll)(void* thing), void* state, int stream) = nullptr;
int (*request_is_complete)(MPI_Request) = nullptr;

template <typename Function>
bool look_up(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr;
}

bool has_work() { return Progress::is_busy() || Progress::has_ended(); }

// Returns whether anything moved.
[[gnu::noinline]] bool advance_inside_host() {
  constinit static thread_local bool is_inside = false;
  constinit static thread_local std::uint64_t moves_seen = 0;
  if (std::exchange(is_inside, true)) return false;
  if (means == Means::mpich_hook) mpi::is_complete_without_polling = request_is_complete;
  const std::uint64_t moves = Progress::advance();
  signal_ended_calls();
  if (means == Means::mpich_hook) mpi::is_complete_without_polling = nullptr;
  is_inside = false;
  return std::exchange(moves_seen, moves) != moves;
}

int open_mpi_hook() { return has_work() && advance_inside_host() ? 1 : 0; }

// MPICH's hook lasts until it says that it is done. It lingers, as the next call usually comes
// soon.
constexpr int kLingeringPolls = 256;
constinit int polls_left = 0;

int mpich_hook(void* /*thing*/) {
  constexpr int kAsyncNoProgress = 0;
  constexpr int kAsyncDone = 1;
  if (mpi::is_complete_without_polling != nullptr) return kAsyncNoProgress;
  if (has_work() && !is_ending) {
    advance_inside_host();
    return kAsyncNoProgress;
  }
  return --polls_left > 0 ? kAsyncNoProgress : kAsyncDone;
}

Reach choose_means() {
  if (kSimulated) return Reach::none;
#ifdef OPEN_MPI
  if (look_up(opal_progress_register, "opal_progress_register")) means = Means::open_mpi_hook;
#endif
#ifdef MPICH_VERSION
  // With threads, MPICH holds a lock around the hook that our other threads would wait for.
  if (!is_threaded && look_up(async_start, "PMPIX_Async_start") &&
      look_up(request_is_complete, "PMPIX_Request_is_complete")) {
    means = Means::mpich_hook;
  }
  constexpr Reach kWithoutHost = Reach::shared_memory;  // MPICH polls the request in a wait.
#else
  constexpr Reach kWithoutHost = Reach::none;
#endif
  return means != Means::thread || is_threaded ? Reach::all : kWithoutHost;
}

void set_up() {
  if (means == Means::open_mpi_hook && opal_progress_register(open_mpi_hook) != 0)
    throw std::bad_alloc();
  if (means == Means::thread && !(is_threaded && is_ending))
    standby = new StandbyThread(is_threaded);
}

}  // namespace

void agree_on_progress(Engine& engine, Precedence precedence) {
  request_table().open(engine.is_threaded());
  is_threaded = engine.is_threaded();
  const Reach own = choose_means();
  reach = own;
  if (kSimulated) return;
  struct Report {
    Reach reach;
    bool sees_completion;
  };
  const Report report{precedence.for_the_rest ? own : Reach::unseen_requests,
                      precedence.for_completion};
  for (const Report& each : host_allgather(report, engine.channel())) {
    reach = std::min(reach, each.reach);
    sees_completion &= each.sees_completion;
  }
}

std::optional<Reason> lack_of_progress(Attachment& attachment, RequestKind kind,
                                       bool operator_calls_host) {
  // The host can complete a generalised request by itself, and report its failure. A persistent
  // call's failure would be lost.
  if (kind == RequestKind::persistent && !sees_completion) return Reason::unseen_requests;
  if (reach == Reach::all) return {};
  if (reach == Reach::unseen_requests) return Reason::unseen_requests;
  if (reach == Reach::none) return Reason::no_progress;
  if (!attachment.shares_memory)
    attachment.shares_memory = attachment.communicator->shares_memory();
  if (!*attachment.shares_memory) return Reason::no_progress_off_node;
  if (operator_calls_host) return Reason::no_progress_for_operator;
  return {};
}

void prepare_progress(Backlog& backlog) {
  constinit static std::atomic<bool> is_ready = false;
  if (!is_ready.load(std::memory_order_acquire)) [[unlikely]] {
    const std::scoped_lock lock(set_up_mutex);
    if (!is_ready) set_up();
    is_ready = true;
  }
  if (reach == Reach::shared_memory) backlog.avoid_host();
}

void ensure_progress() noexcept {
  if (StandbyThread* const thread = standby.load(std::memory_order_relaxed)) thread->watch();
  if (means != Means::mpich_hook || !has_work()) return;
  constexpr int kNullStream = 0x3c000000;  // MPIX_STREAM_NULL.
  if (std::exchange(polls_left, kLingeringPolls) == 0)
    async_start(mpich_hook, nullptr, kNullStream);
}

bool has_progress_hook() { return means != Means::thread; }

void end_host_progress() {
  is_ending = true;
  // One that never calls the host can serve the last delete callbacks too.
  if (is_threaded) delete standby.exchange(nullptr);
}

}  // namespace icc::core
